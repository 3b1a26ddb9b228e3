package restate.format.catalog;

import com.google.common.collect.FluentIterable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.BinaryFormat;
import restate.format.Format;
import restate.format.Format.Trait;
import restate.format.InputFile;
import restate.format.JoinedFiles;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.avro.AvroFormat;
import restate.format.bundle.Bundle;
import restate.format.bundle.BundleReader;
import restate.format.compression.DecompressedStream;
import restate.format.compression.SequenceFileFormat;
import restate.format.csv.CsvFormat;
import restate.format.json.JsonFormat;
import restate.format.kafka.KafkaFile;
import restate.format.kafka.KafkaFileReader;
import restate.format.orc.OrcFormat;
import restate.format.parquet.ParquetFormat;
import restate.format.protobuf.ProtobufFormat;
import restate.format.record.BadFileException;
import restate.format.regex.RegexFormat;
import restate.format.text.TextFile;
import restate.format.text.TextFormat;
import restate.format.w3c.W3cFormat;
import restate.model.Dialect;
import restate.model.ReadSettings;
import restate.model.ReadSpec;

/** The list of formats. It finds out which one a file has, and opens the reader for that. */
public final class Formats {
  /** The format of text that no other format detects. */
  public static final TextFormat DEFAULT_TEXT = new CsvFormat();

  public static final List<Format> ALL =
      List.of(
          DEFAULT_TEXT,
          new JsonFormat(),
          new AvroFormat(KafkaFileReader::open),
          new ParquetFormat(),
          new OrcFormat(),
          new SequenceFileFormat(),
          new W3cFormat(),
          new RegexFormat(),
          new ProtobufFormat());

  /** The formats of text in the order in which they are tried. The last takes any text. */
  public static final List<TextFormat> TEXT =
      FluentIterable.from(ALL)
          .filter(TextFormat.class)
          .filter(format -> !format.equals(DEFAULT_TEXT))
          .append(DEFAULT_TEXT)
          .toList();

  private static final List<BinaryFormat> BINARY =
      FluentIterable.from(ALL).filter(BinaryFormat.class).toList();
  private static final int HEAD_BYTES = 512;

  private Formats() {}

  /** Returns the format of this name, or empty for {@code auto}. Fails for any other name. */
  public static Optional<Format> named(String name) {
    Optional<Format> found = ALL.stream().filter(format -> format.name().equals(name)).findFirst();
    if (found.isEmpty() && !name.equals(ReadSettings.AUTO)) {
      throw new Failure(
          ErrorCode.LEDGER_TOO_NEW,
          "A newer restate has loaded files in the format "
              + Wording.quoted(name)
              + ". Upgrade this one.");
    }
    return found;
  }

  /** Opens a reader of a file's own records. The same file may be opened more than once. */
  public static RawRecordReader open(InputFile file, ReadSpec readSpec) {
    return open(file, readSpec, member -> open(member, readSpec));
  }

  /** Does the same, and has the function open each file inside a zip or tar file. */
  public static RawRecordReader open(
      InputFile file, ReadSpec readSpec, Function<InputFile, RawRecordReader> members) {
    String head = head(file);
    Optional<BinaryFormat> marked = byMagic(head);
    if (marked.isPresent()) {
      return marked.get().open(file, readSpec);
    }
    Format wanted = named(readSpec.read().format()).orElse(DEFAULT_TEXT);
    if (!(wanted instanceof TextFormat) && Bundle.isOne(file, readSpec.read())) {
      return new BundleReader(file, readSpec.read(), wanted, members);
    } else if (!wanted.accepts(file, head)) {
      if (!head.isEmpty()) {
        throw Format.isNot(wanted.name());
      }
    } else if (wanted instanceof BinaryFormat binary) {
      return binary.open(file, readSpec);
    }
    TextFile text = new TextFile(file, readSpec.read());
    if (text.hasMembers()) {
      return new BundleReader(file, readSpec.read(), wanted, members);
    }
    checkIsText(text);
    return named(file.hints().recorded().map(Dialect::format).orElse(readSpec.read().format()))
        .filter(TextFormat.class::isInstance)
        .map(TextFormat.class::cast)
        .or(() -> TEXT.stream().filter(format -> format.detect(text, readSpec)).findFirst())
        .orElse(DEFAULT_TEXT)
        .open(text, readSpec);
  }

  /** Opens a file as text, and refuses a new one whose first bytes are plainly not text. */
  public static TextFile text(InputFile file, ReadSettings settings) {
    TextFile text = new TextFile(file, settings);
    checkIsText(text);
    return text;
  }

  private static void checkIsText(TextFile text) {
    if (text.file().hints().recorded().map(Dialect::lineBreak).isPresent()) {
      return;
    }
    if (byMagic(text.head()).isPresent()) {
      throw new BadFileException(
          "it is an Avro, ORC or Parquet file inside "
              + String.join(" and ", text.compression())
              + ". Land it without the outer compression");
    }
    if (text.looksBinary()) {
      throw new BadFileException(
          text.endsInNuls()
              ? "it ends in NUL bytes, as a crash of its writer leaves a file"
              : "it is not text in "
                  + text.charset()
                  + ", nor in a binary format that restate recognizes. If it is text, set source.encoding; for Protocol Buffers, set source.protobuf");
    }
  }

  /** Returns the format whose magic number starts the file. */
  public static Optional<BinaryFormat> byMagic(InputFile file) {
    return byMagic(head(file));
  }

  private static Optional<BinaryFormat> byMagic(String head) {
    return BINARY.stream().filter(format -> format.detect(head)).findFirst();
  }

  /**
   * Returns whether a file that a replay can read is several {@link JoinedFiles joined} ones, so
   * that the replay passes over some of its bytes.
   */
  public static boolean hasUnreadParts(InputFile file, ReadSpec readSpec) {
    InputFile fresh =
        new InputFile(file.name(), file.location(), file.size(), ReadHints.NONE, position -> {});
    try {
      byMagic(fresh)
          .ifPresentOrElse(
              format -> format.open(fresh, readSpec).close(),
              () -> DecompressedStream.open(fresh, readSpec.read()).close());
      return false;
    } catch (BadFileException joined) {
      return true;
    }
  }

  /** Returns true if both settings find the same records in a file, under the same numbers. */
  public static boolean numberAlike(ReadSettings one, ReadSettings other) {
    return one.format().equals(other.format())
        && (one.options().equals(other.options())
            || named(one.format()).filter(format -> format.has(Trait.SELECTS_RECORDS)).isEmpty());
  }

  /**
   * Returns true for the name of a file that restate itself has landed from a stream. No producer
   * can correct such a file or deliver it again, and its records may be in any format.
   */
  public static boolean isLanded(String name) {
    return KafkaFile.isLanded(name);
  }

  private static String head(InputFile file) {
    try (InputFile.Bytes in = file.open()) {
      return new String(in.readNBytes(HEAD_BYTES), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
