package restate.archive.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import restate.archive.ErasedFileName;
import restate.format.Format;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.catalog.Formats;
import restate.format.record.BadFileException;
import restate.format.record.RawRecord;
import restate.format.text.Line;
import restate.format.text.LineSplitter;
import restate.format.text.TextFile;
import restate.format.text.TextRewrite;
import restate.model.Dialect;
import restate.model.ErasedValues;
import restate.model.ReadSpec;
import restate.rows.folder.FolderFieldReader;
import restate.storage.Location;

/**
 * Finds erased values in what a file has beside its records: titles and comments, the fields around
 * {@code source.records}, a binary format's metadata, and the names in a gzip or zip file. The
 * unread parts of joined files cannot be searched, so they count as having a value.
 *
 * @param file a file that a load can read
 */
record OtherText(InputFile file, ReadSpec readSpec, List<ErasedValues> erased) {
  /** A shorter value is also a part of a time. Removing this text changes no row. */
  private static final int SHORTEST = 3;

  private static final int NAME_BYTES = 1024;
  private static final int ZIP_DIRECTORY_BYTES = 64 * 1024;

  /**
   * Returns the file without the text that has a value, or empty if there is none.
   *
   * @param recordLines lines on which records are known to start, which need no search
   */
  Optional<Location.Content> cleaned(BitSet recordLines) {
    try (RawRecordReader records = open()) {
      if (records.format().has(Format.Trait.UNTYPED) && records.keepsLines()) {
        TextFile text = Formats.text(file, readSpec.read());
        BitSet lines = linesWithValues(text, records, recordLines);
        if (!lines.isEmpty()) {
          return Optional.of(out -> new TextRewrite(text).blank(lines, out));
        }
      } else if (envelopeHasValue(records)) {
        return Optional.of(this::copyWithCleanEnvelope);
      }
      return records.metadata().stream().anyMatch(this::hasValue) || packingMayHaveValue()
          ? Optional.of(this::copyRecords)
          : Optional.empty();
    }
  }

  /** A header stays, since the records cannot be read without it. */
  private BitSet linesWithValues(TextFile text, RawRecordReader records, BitSet recordLines) {
    List<Line> found = new ArrayList<>();
    try (LineSplitter lines = text.lines()) {
      while (lines.advance()) {
        if (!recordLines.get(Math.toIntExact(lines.lastLine()))
            && hasValue(lines.current().text())) {
          found.add(lines.current());
        }
      }
    }
    BitSet lines = new BitSet();
    if (found.isEmpty()) {
      return lines;
    }
    BitSet kept = new BitSet();
    Set<List<String>> headers = new HashSet<>(records.names().stream().toList());
    for (RawRecord record; (record = records.next()) != null; ) {
      int first = Math.toIntExact(record.line());
      kept.set(
          first, first + 1 + CharMatcher.is((char) text.lineBreak()).countIn(record.raw().get()));
      if (record.names() != null && !records.format().has(Format.Trait.READ_BY_PATTERN)) {
        headers.add(record.names());
      }
    }
    Optional.ofNullable(records.dialect().delimiting())
        .map(Dialect.Delimiting::headerLine)
        .ifPresent(line -> kept.set(Math.toIntExact(line)));
    for (Line line : found) {
      if (headers.stream().noneMatch(names -> names.stream().allMatch(line.text()::contains))) {
        lines.set(Math.toIntExact(line.number()));
      }
    }
    lines.andNot(kept);
    return lines;
  }

  private boolean envelopeHasValue(RawRecordReader records) {
    AtomicBoolean found = new AtomicBoolean();
    UnaryOperator<String> search =
        text -> {
          found.compareAndSet(false, hasValue(text));
          return text;
        };
    try {
      Optional<Location.Content> content = records.withEnvelope(search);
      if (content.isPresent()) {
        content.get().writeTo(OutputStream.nullOutputStream());
      }
    } catch (IOException e) {
      throw BadFileException.corrupt("text", e);
    }
    return found.get();
  }

  /** A file that an erasure has written has no names in its packing, and no unread parts. */
  private boolean packingMayHaveValue() {
    if (!isAsDelivered()) {
      return false;
    }
    if (hasUnreadParts()) {
      return true;
    }
    try (InputFile.Bytes bytes = file.open()) {
      String head = new String(bytes.readAt(0, (int) Math.min(file.size(), NAME_BYTES)), UTF_8);
      if (!head.startsWith("PK\u0003\u0004")) {
        return head.startsWith("\u001f\ufffd") && hasName(head);
      }
      int tail = (int) Math.min(file.size(), ZIP_DIRECTORY_BYTES);
      return hasName(new String(bytes.readAt(file.size() - tail, tail), UTF_8));
    }
  }

  /** Returns true if the file is several joined ones, of which a replay reads only one. */
  boolean hasUnreadParts() {
    return isAsDelivered() && Formats.hasUnreadParts(file, readSpec);
  }

  private boolean isAsDelivered() {
    return file.size() > 0 && ErasedFileName.of(file.location()).isEmpty();
  }

  private void copyWithCleanEnvelope(OutputStream out) throws IOException {
    try (RawRecordReader records = open()) {
      records.withEnvelope(text -> hasValue(text) ? "***" : text).orElseThrow().writeTo(out);
    }
  }

  private void copyRecords(OutputStream out) throws IOException {
    try (RawRecordReader records = open()) {
      records.copyWithout(new BitSet(), out);
    }
  }

  private boolean hasValue(String text) {
    return hasName(text)
        || erased.stream().anyMatch(values -> TextSearch.isIn(text, values, SHORTEST));
  }

  private boolean hasName(String text) {
    return erased.stream().anyMatch(values -> values.occursInName(text));
  }

  private RawRecordReader open() {
    return FolderFieldReader.open(file, readSpec);
  }
}
