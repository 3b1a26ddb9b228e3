package restate.read.task;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import restate.archive.RejectStore;
import restate.datafile.staging.StagedFile;
import restate.datafile.staging.StagingFiles;
import restate.error.Refusal;
import restate.format.InputFile;
import restate.model.Dialect;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.read.PeriodReader;
import restate.read.partition.EventHourPartitioner;
import restate.read.redelivery.PeriodSamples;
import restate.read.unique.Deduplicator;
import restate.rows.ReadResult;
import restate.rows.RowReader;
import restate.storage.Location;

/**
 * What the tasks have made of one period. The client goes through it file by file, as if it were
 * reading, so the period is judged by the same code as ever.
 */
public final class DistributedRead implements PeriodReader.FileReader, AutoCloseable {
  private final PeriodId period;
  private final SplitJob<RowTask.Result, RowTask.SplitRows> job;
  private final Deduplicator.@Nullable Found duplicates;
  private final PeriodSamples samples;

  DistributedRead(
      PeriodId period,
      SplitJob<RowTask.Result, RowTask.SplitRows> job,
      Deduplicator.@Nullable Found duplicates,
      PeriodSamples samples) {
    this.samples = samples;
    this.period = period;
    this.job = job;
    this.duplicates = duplicates;
  }

  @Override
  public ReadResult read(InputFile file, ReadSpec readSpec, EventHourPartitioner partitioner) {
    List<RowReader.PartResult> results = new ArrayList<>();
    long lines = 0;
    for (SplitJob.Read<RowTask.Result, RowTask.SplitRows> read :
        requireNonNull(job.byFile().get(file.name()))) {
      RowTask.SplitRows rows = read.result();
      long shift = lines - read.split().part().lineBefore();
      if (rows.rejects() != null) {
        RejectStore.forEach(
            read.attempt().folder().child(rows.rejects()),
            reject ->
                partitioner.reject(
                    new Reject(
                        reject.file(), reject.line() + shift, reject.reason(), reject.raw())));
      }
      partitioner.add(
          rows.tally(),
          rows.duplicates().values().stream().mapToLong(Long::longValue).sum(),
          shift);
      RowReader.PartResult part = rows.outcome().read();
      if (part == null) {
        throw new Refusal(requireNonNull(rows.outcome().refusal()));
      }
      if (duplicates != null) {
        duplicates.leftOut(rows.duplicates());
      }
      if (rows.sample() != null) {
        samples.add(file.name(), rows.sample());
      }
      lines += part.lines();
      results.add(part);
    }
    return together(results);
  }

  /** Moves the rows into staging, once the period has been accepted. */
  public void moveFilesTo(StagingFiles staging) {
    Map<Location, List<StagedFile>> tasks = new LinkedHashMap<>();
    Iterables.concat(job.byFile().values())
        .forEach(read -> tasks.put(read.attempt().folder(), read.attempt().result().files()));
    staging.moveIn(period, tasks);
  }

  @Override
  public void close() {
    job.close();
  }

  private static ReadResult together(List<RowReader.PartResult> parts) {
    ReadResult first = parts.get(0).result();

    return new ReadResult(
        first.format(),
        List.of(),
        parts.stream().map(part -> part.result().dialect()).reduce(first.dialect(), Dialect::plus));
  }
}
