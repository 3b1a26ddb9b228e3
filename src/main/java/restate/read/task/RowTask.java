package restate.read.task;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.datafile.staging.PeriodWriter;
import restate.datafile.staging.StagingFiles;
import restate.model.RowSink;
import restate.read.partition.EventHourPartitioner;
import restate.read.partition.ReadRules;
import restate.read.redelivery.FileSample;
import restate.read.redelivery.RowSampler;
import restate.read.unique.DuplicateFilter;

/**
 * Stages the rows of some splits with the client's own reader and writer.
 *
 * @param duplicates for each split, the positions of the rows to leave out, as the bytes of a
 *     BitSet
 */
record RowTask(
    ReadRules rules,
    StagingFiles.Form form,
    List<InputSplit> splits,
    List<byte[]> duplicates,
    RowSampler.@Nullable Plan sampling)
    implements Task<SplitResults<RowTask.Rows>> {

  /** What one split gave. If it has rejects, they are in the file of this name, as JSON lines. */
  record Rows(
      EventHourPartitioner.Tally tally, @Nullable String rejects, @Nullable FileSample sample) {}

  @Override
  public SplitResults<Rows> run(Context context) {
    StagingFiles staging =
        new StagingFiles(
            rules.shape(), form.partitionsPerFile(), Optional.ofNullable(form.forTable()));
    if (form.written()) {
      staging.writeTo(context.folder());
    }
    List<SplitResults.Outcome<Rows>> results = new ArrayList<>();
    // For an INSERT, all partitions share one file, as they do in a small period: there are many
    // tasks.
    long bytes = form.forTable() == null ? 0 : splits.stream().mapToLong(InputSplit::size).sum();
    try (PeriodWriter writer = staging.begin(rules.period(), bytes)) {
      for (int at = 0; at < splits.size(); at++) {
        results.add(stage(at, writer, context));
      }
      writer.finish();
    }
    return new SplitResults<>(results, staging.files());
  }

  private SplitResults.Outcome<Rows> stage(int at, PeriodWriter writer, Context context) {
    InputSplit split = splits.get(at);

    try (RejectFile rejects =
        new RejectFile(
            context.folder().child("rejects-" + at),
            split.judged() ? rules.mostRejects() : Long.MAX_VALUE)) {
      EventHourPartitioner partitioner = new EventHourPartitioner(rules, writer, rejects::add);
      partitioner.beginFile(split.name());
      RowSink rows =
          DuplicateFilter.of(
              BitSet.valueOf(duplicates.get(at)), partitioner, partitioner::duplicate);
      long bytes = Math.min(split.part().end(), split.size()) - split.part().start();
      RowSampler sampler =
          sampling == null ? null : new RowSampler(sampling, bytes, rules.shape(), rows);
      return split.read(
          rules,
          context,
          sampler == null ? rows : sampler,
          () ->
              new Rows(
                  partitioner.tally(),
                  rejects.nameIfWritten(),
                  sampler == null ? null : sampler.sample()));
    }
  }
}
