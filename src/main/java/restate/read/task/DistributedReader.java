package restate.read.task;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.slf4j.LoggerFactory;
import restate.archive.PeriodRequest;
import restate.datafile.staging.StagingFiles;
import restate.error.Wording;
import restate.format.FilePart;
import restate.format.InputFile;
import restate.model.PeriodId;
import restate.model.UniqueKey;
import restate.read.partition.ReadRules;
import restate.read.redelivery.PeriodSamples;
import restate.read.redelivery.RowSampler;
import restate.read.unique.KeyCollector;
import restate.rows.RowReader;

/**
 * Has tasks read a period's files. With {@code unique}, a first job gives the client only the keys.
 * The client finds the duplicates as it always does, and tells the second job which rows they are.
 */
public final class DistributedReader {
  private final TaskRunner runner;
  private final BiFunction<PeriodId, PeriodRequest.Input, InputFile> files;

  /** The files whose parts have turned out not to be separable, by their addresses. */
  private final Set<String> inseparable = new HashSet<>();

  /**
   * For each set of files whose keys have been read, the positions of each file's and part's rows.
   */
  private final Map<Reading, Map<Part, Range<Integer>>> positions = new HashMap<>();

  private record Reading(PeriodId period, List<String> files) {
    Reading(PeriodRequest request) {
      this(request.period(), request.inputs().stream().map(PeriodRequest.Input::name).toList());
    }
  }

  private record Part(String file, FilePart part) {}

  public DistributedReader(
      TaskRunner runner, BiFunction<PeriodId, PeriodRequest.Input, InputFile> files) {
    this.runner = runner;
    this.files = files;
  }

  /** Passes on the keys of the inputs' rows, and returns how many rows each input has. */
  public List<Integer> collectKeys(
      PeriodRequest request, ReadRules rules, UniqueKey rule, KeyCollector.Keys keys) {
    KeyCollector.checkColumns(rule, rules.shape());
    Map<Part, Range<Integer>> found = new HashMap<>();
    long rows = 0;
    try (SplitJob<KeyTask.Keys> job =
        new SplitJob<>(
            runner,
            "read the keys of " + request.period(),
            new TypeReference<SplitResults<KeyTask.Keys>>() {},
            splits -> new KeyTask(rules, rule, splits))) {
      run(job, request);
      for (SplitJob.Read<KeyTask.Keys> read : Iterables.concat(job.byFile().values())) {
        read.outcome().readOrRefuse();
        KeyTask.Keys result = read.outcome().found();
        KeyCollector.checkRowCount(rows + result.rows());
        KeyTask.replay(read.attempt().folder().child(result.file()), rows, keys);
        Range<Integer> range = Range.closedOpen((int) rows, (int) (rows + result.rows()));
        found.put(new Part(read.split().name(), read.split().part()), range);
        found.merge(new Part(read.split().name(), FilePart.WHOLE), range, Range::span);
        rows += result.rows();
      }
    }
    positions.put(new Reading(request), found);
    return request.inputs().stream()
        .map(input -> requireNonNull(found.get(new Part(input.name(), FilePart.WHOLE))))
        .map(range -> range.upperEndpoint() - range.lowerEndpoint())
        .toList();
  }

  /** Has tasks stage the period's rows, without the duplicates at these positions. */
  public DistributedRead stage(
      PeriodRequest request,
      ReadRules rules,
      StagingFiles staging,
      BitSet duplicates,
      PeriodSamples samples) {
    Map<Part, Range<Integer>> known =
        Objects.requireNonNullElse(positions.remove(new Reading(request)), Map.of());
    Function<InputSplit, byte[]> own =
        split -> {
          if (duplicates.isEmpty()) {
            return new byte[0];
          }
          Range<Integer> rows = requireNonNull(known.get(new Part(split.name(), split.part())));
          return duplicates.get(rows.lowerEndpoint(), rows.upperEndpoint()).toByteArray();
        };
    RowSampler.Plan sampling = samples.plan().orElse(null);
    SplitJob<RowTask.Rows> job =
        new SplitJob<>(
            runner,
            "read " + request.period(),
            new TypeReference<SplitResults<RowTask.Rows>>() {},
            splits ->
                new RowTask(
                    rules, staging.form(), splits, splits.stream().map(own).toList(), sampling));
    try {
      run(job, request);
      return new DistributedRead(request.period(), job, samples);
    } catch (RuntimeException e) {
      job.close();
      throw e;
    }
  }

  private void run(SplitJob<?> job, PeriodRequest request) {
    List<InputSplit> splits = new ArrayList<>();
    for (PeriodRequest.Input input : request.inputs()) {
      InputFile file = files.apply(request.period(), input);
      InputSplit whole = InputSplit.whole(file, input.readSpec(), request.judges(input));
      boolean split =
          file.size() > runner.splitSize()
              && !inseparable.contains(whole.uri())
              && RowReader.isSplittable(file, input.readSpec());
      (split ? FilePart.covering(file.size(), runner.splitSize()) : List.of(FilePart.WHOLE))
          .forEach(part -> splits.add(whole.withPart(part)));
    }
    for (InputSplit whole : job.run(splits)) {
      inseparable.add(whole.uri());
      String name = Wording.printable(whole.name());
      LoggerFactory.getLogger(DistributedReader.class)
          .info("{} is read by one task, since its parts cannot be read on their own", name);
    }
  }
}
