package restate.rows;

import java.util.function.Function;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.FilePart;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.batch.FastPath;
import restate.format.record.BadFileException;
import restate.format.record.RawRecord;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.rows.convert.DateOrderDetector;
import restate.rows.convert.DecimalMarkDetector;
import restate.rows.convert.RowParser;
import restate.rows.convert.ValueSampler;
import restate.rows.step.BadValueException;
import restate.rows.timeparts.WholeTimeCheck;

/** Reads a file of any format into typed rows and rejects. */
public final class RowReader {
  private RowReader() {}

  /**
   * Passes each record to the sink, as a row or a reject. Throws a {@link Refusal} if the whole
   * file is bad.
   */
  public static ReadResult read(InputFile file, ReadSpec readSpec, RowShape shape, RowSink sink) {
    return read(file, readSpec, shape, sink, true);
  }

  /**
   * Reads the file with or without the fast path. Without it, every record goes through {@link
   * RowParser}, with the same result.
   */
  public static ReadResult read(
      InputFile file, ReadSpec readSpec, RowShape shape, RowSink sink, boolean fastPath) {
    return open(
        file,
        readSpec,
        shape,
        reader -> {
          reader.checkTimes(sink);
          if (fastPath) {
            FastPath.of(file, readSpec, shape, reader.parser, reader.marks, sink)
                .ifPresent(reader.records::use);
          }
          return reader.parseAll(sink);
        });
  }

  /** Returns true if parts of the file can be read side by side. It reads only the file's start. */
  public static boolean isSplittable(InputFile file, ReadSpec readSpec) {
    if (readSpec.mapping().hasLine()) {
      return false;
    }
    try (RawRecordReader records = InputFormats.open(file, readSpec)) {
      return records.splitting().isPresent();
    } catch (BadFileException e) {
      return false;
    }
  }

  /**
   * What reading a part showed.
   *
   * @param lines how many lines or records it has
   */
  public record PartResult(ReadResult result, long lines) {}

  /** Reads a part of a {@link #isSplittable splittable} file, or else the whole of any file. */
  public static PartResult readPart(
      InputFile file, FilePart part, ReadSpec readSpec, RowShape shape, RowSink sink) {
    if (part.isWhole()) {
      return new PartResult(read(file, readSpec, shape, sink), 0);
    }
    return open(
        file,
        readSpec,
        shape,
        reader -> {
          RawRecordReader.Splitting splitting =
              reader.records.splitting().orElseThrow(FilePart.NotSeparable::new);
          if (part.isFirst()) {
            reader.checkTimes(sink);
          }
          splitting.restrictTo(part);
          FastPath.of(file, readSpec, shape, reader.parser, reader.marks, sink)
              .ifPresent(reader.records::use);
          return new PartResult(reader.parseAll(sink), splitting.lastLine() - part.lineBefore());
        });
  }

  private static <T> T open(
      InputFile file, ReadSpec readSpec, RowShape shape, Function<Opened, T> work) {
    try (RawRecordReader records = InputFormats.open(file, readSpec)) {
      return work.apply(new Opened(file, readSpec, shape, records));
    } catch (BadFileException e) {
      throw new Refusal(Wording.printable(file.name()) + ": " + e.getMessage() + ".");
    } catch (Failure e) {
      throw e.code() == ErrorCode.OUT_OF_MEMORY
          ? new Failure(e.code(), Wording.printable(file.name()) + ": " + e.getMessage(), e)
          : e;
    }
  }

  /** A file whose header or schema fits the table. */
  private static final class Opened {
    private final InputFile file;
    private final ReadSpec readSpec;

    private final RawRecordReader records;
    private final DateOrderDetector dates;
    private final DecimalMarkDetector marks;
    private final RowParser parser;

    Opened(InputFile file, ReadSpec readSpec, RowShape shape, RawRecordReader records) {
      this.file = file;
      this.readSpec = readSpec;

      this.records = records;
      ValueSampler sampler = new ValueSampler(file, readSpec);
      this.dates = new DateOrderDetector(sampler);
      this.marks = new DecimalMarkDetector(sampler);
      this.parser =
          new RowParser(readSpec, shape, dates, marks, !records.format().isBinary(), file.hints());
      records.names().ifPresent(parser::checkNames);
    }

    void checkTimes(RowSink sink) {
      if (sink.needsWholeTimes()) {
        WholeTimeCheck.run(file, readSpec, dates::order);
      }
    }

    ReadResult parseAll(RowSink sink) {
      for (RawRecord record; (record = records.next()) != null; ) {
        try {
          parser.parse(record, sink);
        } catch (BadValueException e) {
          sink.reject(
              new Reject(
                  file.name(),
                  record.line(),
                  records.place() + e.getMessage(),
                  record.raw().get()));
        } catch (BadFileException e) {
          // A record that was sent on its own, as in Kafka, says nothing about the other records.
          if (records.place().isEmpty()) {
            throw e;
          }
          sink.reject(
              new Reject(
                  file.name(),
                  record.line(),
                  records.place() + e.getMessage(),
                  record.raw().get()));
        }
      }
      return new ReadResult(
          records.describe(),
          parser.neverNamed(),
          records.dialect().withValues(dates.found(), marks.found()));
    }
  }
}
