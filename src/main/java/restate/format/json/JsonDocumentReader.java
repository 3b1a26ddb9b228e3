package restate.format.json;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.Format;
import restate.format.json.EnvelopeScout.Envelope;
import restate.format.json.EnvelopeWalker.Step;
import restate.format.record.BadFileException;
import restate.format.record.JsonValues;
import restate.format.record.RawRecord;
import restate.format.text.TextFile;
import restate.format.text.TextReader;
import restate.model.ReadSpec;
import restate.storage.Location;

/**
 * Reads records from arrays, at the top of the file or at {@code source.records} in each of its
 * documents. It holds one record at a time. A record's line is its number. Nothing marks where a
 * record starts, so a fault in the syntax refuses the file.
 */
final class JsonDocumentReader extends TextReader {
  private final ReadSpec readSpec;
  private final String path;
  private final EnvelopeWalker walker;
  private final LongConsumer beforeRecord;
  private final EnvelopeFields wanted;
  private final List<EnvelopeScout> scouts = new ArrayList<>();

  /** The objects that the parser is in, from the innermost out. */
  private final Deque<Envelope> envelopes = new ArrayDeque<>();

  private @Nullable List<String> lastNames;
  private List<EnvelopeFields.Field> around = List.of();
  private long number;

  JsonDocumentReader(TextFile text, Format format, ReadSpec readSpec) {
    this(text, format, readSpec, EnvelopeWalker.parser(text), any -> {});
  }

  /** The callback gets each record's number while the parser is at its first token. */
  JsonDocumentReader(
      TextFile text, Format format, ReadSpec readSpec, JsonParser parser, LongConsumer callback) {
    super(text, format);
    this.readSpec = readSpec;
    this.path = JsonFormat.pathIn(readSpec);
    this.walker = new EnvelopeWalker(text, parser, path);
    this.beforeRecord = callback;
    this.wanted = new EnvelopeFields(readSpec, path);
  }

  @Override
  public @Nullable RawRecord next() {
    try {
      for (Step step; (step = walker.next()) != Step.END; ) {
        if (step == Step.RECORD) {
          return record(parse());
        } else if (step == Step.FIELD) {
          walker.parser().skipChildren();
        } else if (step == Step.CLOSE) {
          envelopes.pop();
          lastNames = null;
        } else {
          Envelope opened = scout().read(walker.object().number);
          if (opened.isStray()) {
            return stray(opened);
          }
          envelopes.push(opened);
          lastNames = null;
        }
      }
      return null;
    } catch (IOException e) {
      throw walker.refusal(e);
    }
  }

  /** Returns the fields that a record, which must be the last one read, got from around it. */
  List<EnvelopeFields.Field> around(RawRecord record) {
    return record.problem() == null ? around : List.of();
  }

  EnvelopeWalker walker() {
    return walker;
  }

  @Override
  public void copyWithout(BitSet leftOut, OutputStream out) throws IOException {
    new DocumentRewrite(text(), format(), readSpec).without(leftOut).writeTo(out);
  }

  @Override
  public Optional<Location.Content> withCleanEnvelope(BiPredicate<String, String> hasValue) {
    return path.isEmpty()
        ? Optional.empty()
        : new DocumentRewrite(text(), format(), readSpec).cleaned(hasValue);
  }

  @Override
  public boolean keepsLines() {
    return false;
  }

  @Override
  public void close() {
    scouts.forEach(EnvelopeScout::close);
    walker.close();
  }

  private EnvelopeScout scout() {
    if (scouts.size() < walker.depth()) {
      scouts.add(new EnvelopeScout(text(), path, wanted));
    }
    return scouts.get(walker.depth() - 1);
  }

  private JsonValues.Parsed parse() throws IOException {
    beforeRecord.accept(++number);
    return JsonValues.parse(walker.parser(), number);
  }

  /** Rejects an object that lacks the array. */
  private RawRecord stray(Envelope object) throws IOException {
    String problem =
        "the JSON on line "
            + walker.parser().currentLocation().getLineNr()
            + " has no array at "
            + Wording.quoted(path)
            + ", which source.records names. If the file holds no events, add it to source.ignore";
    walker.leave(object.lastObject());
    try {
      String raw = JsonValues.write(parse().value());
      return RawRecord.malformed(number, raw, problem);
    } catch (BadFileException tooLargeForAReject) {
      throw new BadFileException(problem);
    }
  }

  private RawRecord record(JsonValues.Parsed parsed) {
    Supplier<String> raw = () -> JsonValues.write(parsed.value());
    String flaw = parsed.flaw();
    for (Envelope envelope : envelopes) {
      if (wanted.isControlMessage(envelope)) {
        return RawRecord.dropped(number, raw.get());
      }
      flaw = flaw != null ? flaw : envelope.flaw();
    }
    return flaw == null
        ? withFieldsAround(JsonRecords.of(number, parsed.value(), raw))
        : JsonRecords.invalid(number, raw.get(), Wording.printable(flaw));
  }

  private RawRecord withFieldsAround(RawRecord own) {
    List<String> ownNames = own.names();
    if (ownNames == null || envelopes.isEmpty()) {
      return own;
    }
    if (!Objects.equals(ownNames, lastNames)) {
      lastNames = ownNames;
      around = wanted.around(ownNames, envelopes);
    }
    if (around.isEmpty()) {
      return own;
    }
    List<String> names = new ArrayList<>(ownNames);
    List<@Nullable Object> values = new ArrayList<>(own.values());
    for (EnvelopeFields.Field field : around) {
      names.add(field.name());
      values.add(field.value());
    }
    return RawRecord.named(number, names, values);
  }
}
