package restate.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import restate.config.SourceSettings;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.InputFile;
import restate.input.ReadResult;
import restate.input.RowReader;
import restate.input.archive.PeriodRequest;
import restate.input.archive.RejectStore;
import restate.input.text.LegacyEncoding;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.report.PeriodResult;
import restate.report.Progress;

/** Reads all of a period's files and stages their rows. */
public final class PeriodReader {
  private final SourceSettings source;
  private final Progress progress;
  private final Supplier<RowShape> tableShape;
  private final RejectStore rejects;
  private final Ledger ledger;
  private final Consumer<String> warnings;

  /** Passes all of one file's records to the partitioner. */
  public interface FileReader {
    ReadResult read(InputFile file, ReadSpec readSpec, EventHourPartitioner partitioner);
  }

  /** The table's shape is fetched only when there is something to read, since that needs Hive. */
  public PeriodReader(
      SourceSettings source,
      Progress progress,
      Supplier<RowShape> tableShape,
      RejectStore rejects,
      Ledger ledger,
      Consumer<String> warnings) {
    this.ledger = ledger;
    this.source = source;
    this.progress = progress;
    this.tableShape = tableShape;
    this.rejects = rejects;
    this.warnings = warnings;
  }

  /** Returns the version that the request would make, and stages nothing. */
  public Version count(PeriodRequest request, int number) {
    return read(request, number, StagingFiles.nowhere(tableShape.get()), version -> {});
  }

  /** Stages the request and returns its version. A {@link Refusal} leaves nothing of it staged. */
  public Version read(
      PeriodRequest request, int number, StagingFiles staging, Consumer<Version> approval) {
    return read(
        request,
        number,
        staging,
        approval,
        (file, readSpec, partitioner) ->
            RowReader.read(file, readSpec, tableShape.get(), partitioner));
  }

  public Version read(
      PeriodRequest request,
      int number,
      StagingFiles staging,
      Consumer<Version> approval,
      FileReader means) {
    ProcessTime period = request.period();
    RowShape shape = tableShape.get();
    progress.step(Progress.Step.READ, period.digits());
    List<ReadSpec> readSpecs =
        request.inputs().stream().map(PeriodRequest.Input::readSpec).distinct().toList();
    List<Version.SourceFile> files = new ArrayList<>();
    long total = request.inputs().stream().mapToLong(input -> input.copy().size()).sum();
    try (PeriodWriter writer = staging.begin(period);
        RejectCollector collector = new RejectCollector(period, source.maxRejects(), rejects)) {
      EventHourPartitioner partitioner =
          new EventHourPartitioner(
              period, shape.grain(), source, writer, collector::add, ledger.cutoffs().table());
      for (PeriodRequest.Input input : request.inputs()) {
        long before = files.stream().mapToLong(Version.SourceFile::size).sum();
        partitioner.beginFile(input.name());
        collector.beginFile(input.replayed() == null && request.kind() != Version.Kind.ADOPT);
        InputFile file = open(period, input, done -> progress.advance(before + done, total));
        ReadResult result = means.read(file, input.readSpec(), partitioner);
        warn(input, result);
        collector.endFile(partitioner.records());
        files.add(
            new Version.SourceFile(
                input.name(),
                input.copy().sha256(),
                input.copy().size(),
                input.inLanding(),
                readSpecs.indexOf(input.readSpec()),
                partitioner.records(),
                result.dialect()));
      }
      String kept =
          collector.checkLimitAndStore(files.stream().mapToLong(Version.SourceFile::records).sum());
      Version version =
          new Version(
              period,
              number,
              request.kind(),
              request.restores(),
              readSpecs,
              files,
              partitioner.hours(),
              collector.count(),
              kept,
              partitioner.newest());
      ReplayCheck.check(request, version, shape).ifPresent(warnings);
      approval.accept(version);
      writer.finish();
      return version;
    }
  }

  public InputFile open(ProcessTime period, PeriodRequest.Input input, LongConsumer bytesRead) {
    return input.open(period, ledger.isLegacy(), bytesRead);
  }

  private void warn(PeriodRequest.Input input, ReadResult result) {
    if (result.encodingGuessed() && source.read().encoding() == null) {
      warnings.accept(LegacyEncoding.warning(input.name(), result.dialect()));
    }
    List<String> absent = result.absent();
    if (!absent.isEmpty() && input.origin() != PeriodResult.Source.ARCHIVE) {
      warnings.accept(
          Wording.printable(input.name())
              + " has no field for "
              + Wording.some(absent)
              + ", which is null in its rows.");
    }
  }
}
