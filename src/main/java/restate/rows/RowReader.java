package restate.rows;

import com.google.common.base.Suppliers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.FilePart;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.bundle.BundleReader;
import restate.format.record.BadFileException;
import restate.format.record.RawRecord;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.rows.convert.RejectTimes;
import restate.rows.convert.RowParser;
import restate.rows.folder.FolderFieldReader;
import restate.rows.folder.FolderFields;
import restate.rows.step.BadValueException;
import restate.rows.step.RowStep;
import restate.rows.timeparts.WholeTimeCheck;

/** Reads a file of any format into typed rows and rejects. */
public final class RowReader {
  private final InputFile file;
  private final ReadSpec readSpec;
  private final RowShape shape;
  private final RowSink sink;

  /** A sink that is told a reject's event time, if that can be read, just before the reject. */
  public interface RejectTimeSink extends RowSink {
    /** The time is not certain if it may have been computed from a value that was bad. */
    void rejectAt(Instant eventTime, boolean isCertain);
  }

  RowReader(InputFile file, ReadSpec readSpec, RowShape shape, RowSink sink) {
    this.file = file;
    this.readSpec = readSpec;
    this.shape = shape;
    this.sink = sink;
  }

  /** Passes each record to the sink. Throws a {@link Refusal} if the whole file is bad. */
  public static ReadResult read(InputFile file, ReadSpec readSpec, RowShape shape, RowSink sink) {
    return read(file, readSpec, shape, sink, true);
  }

  /** Reads the file with or without the fast path, which changes nothing but the speed. */
  public static ReadResult read(
      InputFile file, ReadSpec readSpec, RowShape shape, RowSink sink, boolean fastPath) {
    return new RowReader(file, readSpec, shape, sink)
        .read(FilePart.WHOLE, RowSteps.KINDS, fastPath);
  }

  /** Reads a record at a time, so that the sink gets each record just after this further step. */
  public static ReadResult readWith(
      RowStep last, InputFile file, ReadSpec readSpec, RowShape shape, RowSink sink) {
    List<RowStep.Factory> kinds = new ArrayList<>(RowSteps.KINDS);
    kinds.add((spec, any) -> List.of(last));
    return new RowReader(file, readSpec, shape, sink).read(FilePart.WHOLE, kinds, false);
  }

  /** Reads a part of a {@link #isSplittable splittable} file, or else the whole of any file. */
  public static ReadResult readPart(
      InputFile file, FilePart part, ReadSpec readSpec, RowShape shape, RowSink sink) {
    return new RowReader(file, readSpec, shape, sink).read(part, RowSteps.KINDS, true);
  }

  /** Returns true if parts of the file can be read side by side. It reads only the file's start. */
  public static boolean isSplittable(InputFile file, ReadSpec readSpec) {
    if (readSpec.mapping().hasLine()) {
      return false;
    }
    try (RawRecordReader records = MappedRecordReader.open(file, readSpec)) {
      return records.splitting().isPresent();
    } catch (BadFileException e) {
      return false;
    }
  }

  ReadResult read(FilePart part, List<RowStep.Factory> kinds, boolean fastPath) {
    try (RawRecordReader own = FolderFieldReader.open(file, readSpec)) {
      RowSteps steps = RowSteps.of(kinds, readSpec, file);
      RowParser parser = MappedRecordReader.parserOf(own, file, readSpec, shape);
      RawRecordReader numbered = RenumberedReader.of(own, file, readSpec);
      RawRecordReader records =
          steps.changeNothing() ? numbered : new MappedRecordReader(numbered, steps, parser);
      records.names().ifPresent(parser::checkNames);
      RawRecordReader.Splitting splitting =
          part.isWhole() ? null : records.splitting().orElseThrow(FilePart.NotSeparable::new);
      if (part.isFirst() && sink.needsWholeTimes()) {
        checkTimes(own, parser);
      }
      if (splitting != null) {
        splitting.restrictTo(part);
      }
      BatchPipeline batches = new BatchPipeline(own, steps, shape, parser, sink);
      if (fastPath && batches.isUsable()) {
        if (numbered instanceof BundleReader bundle) {
          bundle.useInEach(member -> new BatchPipeline(member, steps, shape, parser, sink));
        } else {
          records.use(batches);
        }
      }
      parseAll(records, parser, own);
      if (own instanceof BundleReader bundle && !file.hints().isDetected()) {
        bundle.checkLeftOut(member -> EventProbe.findsEventsIn(member, readSpec, shape));
      }
      return new ReadResult(
          records.describe(),
          parser.neverNamed(),
          parser.withDetected(records.dialect()),
          splitting == null ? own.linesRead() : splitting.lastLine() - part.lineBefore(),
          parser.truncatedTimes(),
          parser.unstoredNulls());
    } catch (BadFileException e) {
      throw new Refusal(Wording.printable(file.name()) + ": " + e.getMessage() + ".");
    } catch (Failure e) {
      throw e.code() == ErrorCode.OUT_OF_MEMORY
          ? new Failure(e.code(), Wording.printable(file.name()) + ": " + e.getMessage(), e)
          : e;
    }
  }

  /** The check opens the file again, and need not detect its delimiter and header twice. */
  private void checkTimes(RawRecordReader records, RowParser parser) {
    boolean delimited =
        !(records instanceof BundleReader) && records.dialect().delimiting() != null;
    WholeTimeCheck.run(
        delimited ? file.knownAs(Optional.of(records.dialect())) : file,
        readSpec,
        parser::dateOrder);
  }

  /** Parses the records that the fast path does not take. */
  private void parseAll(RawRecordReader records, RowParser parser, RawRecordReader own) {
    Supplier<RejectTimes> rejectTimes = Suppliers.memoize(() -> new RejectTimes(parser));
    for (RawRecord record; (record = records.next()) != null; ) {
      try {
        parser.parse(record, sink);
      } catch (BadValueException | BadFileException e) {
        // A record that was sent on its own, as in Kafka, says nothing about the other records.
        if (e instanceof BadFileException fault && records.place().isEmpty()) {
          throw fault;
        }
        if (sink instanceof RejectTimeSink times) {
          boolean isWhole = record.problem() == null;
          RawRecord readable =
              !isWhole && records instanceof MappedRecordReader mapped ? mapped.salvage() : record;
          rejectTimes.get().of(readable).ifPresent(time -> times.rejectAt(time, isWhole));
        }
        String place =
            own instanceof BundleReader bundle
                ? bundle.placeOfLast(name -> FolderFields.withoutHidden(name, readSpec))
                : records.place();
        sink.reject(
            new Reject(file.name(), record.line(), place + e.getMessage(), record.raw().get()));
      }
    }
  }
}
