package restate.rows;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.avro.AvroReader;
import restate.format.compression.DecompressedStream;
import restate.format.compression.SequenceFileValues;
import restate.format.csv.CsvReader;
import restate.format.json.JsonFormat;
import restate.format.orc.OrcReader;
import restate.format.parquet.ParquetReader;
import restate.format.protobuf.ProtobufReader;
import restate.format.record.BadFileException;
import restate.format.record.FieldNames;
import restate.format.regex.RegexReader;
import restate.format.text.TextFile;
import restate.format.w3c.W3cReader;
import restate.model.Dialect;
import restate.model.ReadSettings.Format;
import restate.model.ReadSpec;
import restate.rows.folder.FolderFieldReader;

/** Finds out what format a file has, and opens the reader for it. */
public final class InputFormats {
  private static final int HEAD_BYTES = 512;

  private InputFormats() {}

  /** Opens a reader at the start of the file. The same file may be opened more than once. */
  public static RawRecordReader open(InputFile file, ReadSpec readSpec) {
    RawRecordReader records = openFormat(file, readSpec);
    List<Long> gaps = file.hints().remnant().map(ReadHints.Remnant::gaps).orElse(List.of());
    if (readSpec.mapping().hasLine() && !records.keepsLines() && !gaps.isEmpty()) {
      records = new RenumberedReader(records, gaps);
    }
    return readSpec.mapsFields() ? MappedRecordReader.of(records, file, readSpec) : records;
  }

  public static BadFileException isNot(Format wanted) {
    return new BadFileException(
        "it is not " + Wording.label(wanted) + ", as source.format says it must be");
  }

  /** Returns the format whose magic number starts these bytes, which are given as characters. */
  public static @Nullable Format binaryFormat(String start) {
    if (start.startsWith("Obj\u0001")) {
      return Format.AVRO;
    }
    // Control characters follow, which set these apart from text that starts with the same letters.
    if (start.matches("(?s)ORC.{0,500}\\x00.*")) {
      return Format.ORC;
    }
    return start.matches("(?s)PAR1([\\x00-\\x08\\x0e-\\x1f].*)?") ? Format.PARQUET : null;
  }

  /**
   * Opens a reader of the fields of the file and its folders, which maps, drops and masks nothing.
   */
  public static RawRecordReader openFormat(InputFile file, ReadSpec readSpec) {
    return FolderFieldReader.open(file, readSpec, own -> openBytes(file, own));
  }

  /**
   * Returns whether a file that a replay can read is several {@link JoinedFiles joined} ones, so
   * that the replay passes over some of its bytes.
   */
  public static boolean hasUnreadParts(InputFile file, ReadSpec readSpec) {
    InputFile fresh =
        new InputFile(file.name(), file.location(), file.size(), ReadHints.NONE, position -> {});
    Format binary = binaryFormat(new String(head(fresh), StandardCharsets.ISO_8859_1));
    try {
      if (binary == Format.ORC) {
        OrcReader.open(fresh, readSpec).close();
      } else if (binary == Format.PARQUET) {
        ParquetReader.open(fresh).close();
      } else if (binary == null) {
        DecompressedStream.open(fresh, readSpec.read()).close();
      }
      return false;
    } catch (BadFileException joined) {
      return true;
    }
  }

  private static RawRecordReader openBytes(InputFile file, ReadSpec readSpec) {
    byte[] head = head(file);
    Format wanted = readSpec.read().format();
    Format binary = binaryFormat(new String(head, StandardCharsets.ISO_8859_1));
    if (binary == Format.AVRO) {
      // An Avro file may hold Kafka records, whose values can be in any format.
      return AvroReader.open(file, readSpec);
    }
    boolean fits =
        switch (wanted) {
          case AUTO -> true;
          case AVRO, ORC, PARQUET -> wanted == binary;
          // A rewrite keeps only the values of a SequenceFile.
          case SEQUENCEFILE ->
              SequenceFileValues.startsLike(head) || file.hints().remnant().isPresent();
          case DELIMITED, JSONL, PROTOBUF, REGEX, W3C -> binary == null;
        };
    if (!fits && head.length > 0) {
      throw isNot(wanted);
    }
    if (binary != null) {
      return binary == Format.ORC ? OrcReader.open(file, readSpec) : ParquetReader.open(file);
    }
    return wanted == Format.PROTOBUF
        ? new ProtobufReader(file, readSpec.read())
        : openText(new TextFile(file, readSpec.read()), readSpec);
  }

  private static RawRecordReader openText(TextFile text, ReadSpec readSpec) {
    Format known =
        text.file().hints().recorded().map(Dialect::format).orElse(readSpec.read().format());
    return switch (known == Format.AUTO || known == Format.SEQUENCEFILE
        ? detect(text, readSpec)
        : known) {
      case JSONL -> JsonFormat.open(text, readSpec.read());
      case W3C -> new W3cReader(text, readSpec.read());
      case REGEX -> new RegexReader(text, readSpec.read());
      default -> new CsvReader(text, readSpec);
    };
  }

  private static Format detect(TextFile text, ReadSpec readSpec) {
    if (JsonFormat.recognizes(text)) {
      return Format.JSONL;
    }
    // A table whose columns are not the log's fields reads it by position, as delimited text.
    FieldNames eventTime = new FieldNames(readSpec.mapping().pathsOf(readSpec.eventTime()));
    boolean w3c =
        text.file().hints().rules() != ReadHints.Rules.LEGACY
            && readSpec.read().delimiter() == null
            && W3cReader.firstNames(text)
                .filter(
                    names ->
                        readSpec.columns().isEmpty()
                            || names.stream().anyMatch(name -> eventTime.columnOf(name) >= 0))
                .isPresent();
    return w3c ? Format.W3C : Format.DELIMITED;
  }

  private static byte[] head(InputFile file) {
    try (InputFile.Bytes in = file.open()) {
      return in.readNBytes(HEAD_BYTES);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
