package restate.format.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Copies each token that is read, once the reader has moved on without muting it. */
final class CopyingParser extends JsonParserDelegate {
  private final JsonGenerator copy;
  private final UnaryOperator<String> envelope;
  private boolean inRecord;
  private boolean recordEnds;
  private boolean muted;
  private boolean due;

  /** The function changes the names and values that are in no record. */
  CopyingParser(JsonParser parser, JsonGenerator copy, UnaryOperator<String> envelope) {
    super(parser);
    this.envelope = envelope;
    this.copy = copy;
  }

  /** Says whether to leave out the record that starts at the current token. */
  void mute(boolean leavesOut) {
    inRecord = true;
    muted = leavesOut;
  }

  void endRecord() {
    due = !muted;
    muted = false;
    recordEnds = true;
  }

  @Override
  public @Nullable JsonToken nextToken() throws IOException {
    if (due && !muted) {
      String changed = inRecord || !isText(currentToken()) ? null : envelope.apply(getText());
      if (changed != null && !changed.equals(getText())) {
        if (currentToken() == JsonToken.FIELD_NAME) {
          copy.writeFieldName(changed);
        } else {
          copy.writeString(changed);
        }
      } else if (currentToken().isNumeric()) {
        copy.writeNumber(getText());
      } else {
        copy.copyCurrentEvent(delegate);
      }
    }
    inRecord &= !recordEnds;
    recordEnds = false;
    JsonToken next = delegate.nextToken();
    due = next != null;
    return next;
  }

  @Override
  @CanIgnoreReturnValue
  public JsonParser skipChildren() throws IOException {
    for (int depth = currentToken().isStructStart() ? 1 : 0; depth > 0; ) {
      JsonToken token = requireNonNull(nextToken());
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
    }
    return this;
  }

  private static boolean isText(JsonToken token) {
    return token == JsonToken.FIELD_NAME || token == JsonToken.VALUE_STRING || token.isNumeric();
  }
}
