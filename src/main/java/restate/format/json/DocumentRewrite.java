package restate.format.json;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;
import restate.format.Format;
import restate.format.record.JsonValues;
import restate.format.record.RawRecord;
import restate.format.text.TextFile;
import restate.format.text.TextRewrite;
import restate.model.ReadSpec;
import restate.storage.Location;

/** Writes JSON documents again, without some records or without some text around the records. */
final class DocumentRewrite {
  private final TextFile text;
  private final Format format;
  private final ReadSpec readSpec;
  private final EnvelopeFields wanted;
  private final String namesOfPath;

  /** For each name, the numbers of the objects from which some record gets that field. */
  private final Supplier<Map<String, BitSet>> given = Suppliers.memoize(this::findGiven);

  private BiPredicate<String, String> hasValue = (field, words) -> false;
  private @Nullable EnvelopeWalker walker;
  private boolean changed;

  DocumentRewrite(TextFile text, Format format, ReadSpec readSpec) {
    this.text = text;
    this.format = format;
    this.readSpec = readSpec;
    String path = JsonFormat.pathIn(readSpec);
    this.wanted = new EnvelopeFields(readSpec, path);
    this.namesOfPath = "." + path.replace("[]", "").toLowerCase(Locale.ROOT) + ".";
  }

  Location.Content without(BitSet leftOut) {
    return out -> new TextRewrite(text).write(out, utf8 -> copy(leftOut, utf8));
  }

  /** Returns the file without the names and values that have an erased value, if there are any. */
  Optional<Location.Content> cleaned(BiPredicate<String, String> test) {
    hasValue = test;
    try {
      copy(new BitSet(), OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw text.corrupt(e);
    }
    return changed ? Optional.of(without(new BitSet())) : Optional.empty();
  }

  private void copy(BitSet leftOut, OutputStream utf8) throws IOException {
    try (JsonGenerator copy = JsonValues.JSON.createGenerator(CloseShieldOutputStream.wrap(utf8))) {
      copy.setRootValueSeparator(new SerializedString("\n"));
      CopyingParser parser = new CopyingParser(EnvelopeWalker.parser(text), copy, this::cleaned);
      try (JsonDocumentReader records =
          new JsonDocumentReader(
              text,
              format,
              readSpec,
              parser,
              number -> parser.mute(leftOut.get(Math.toIntExact(number))))) {
        walker = records.walker();
        while (records.next() != null) {
          parser.endRecord();
        }
      }
    }
  }

  /** The names that lead to the records stay, and so does what is a part of a record's row. */
  private String cleaned(String words) {
    if (namesOfPath.contains("." + words.toLowerCase(Locale.ROOT) + ".")) {
      return words;
    }
    EnvelopeWalker.Level object = requireNonNull(walker).object();
    Deque<String> keys = walker.keys();
    if (!hasValue.test(String.join(".", keys), words)) {
      return words;
    }
    String name = keys.pop();
    String below = keys.stream().map(key -> "." + key).collect(joining());
    boolean isInARow =
        wanted.namesOf(object.prefix, name, below).stream()
            .anyMatch(as -> given.get().getOrDefault(as, new BitSet()).get(object.number));
    changed |= !isInARow;
    return isInARow ? words : "***";
  }

  private Map<String, BitSet> findGiven() {
    Map<String, BitSet> found = new HashMap<>();
    try (JsonDocumentReader records = new JsonDocumentReader(text, format, readSpec)) {
      for (RawRecord record; (record = records.next()) != null; ) {
        for (EnvelopeFields.Field field : records.around(record)) {
          found.computeIfAbsent(field.name(), any -> new BitSet()).set(field.object());
        }
      }
    }
    return found;
  }
}
