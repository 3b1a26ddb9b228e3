package restate.read.task;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import restate.format.FilePart;
import restate.model.Dialect;

/**
 * Runs tasks over all the files of a period. Large files are read in parts. The first part starts
 * at a record, and each part checks that it ends at one, so by induction all parts are sound. If
 * one has any doubt or refuses the file, a second job reads that file whole, as the client would.
 */
final class SplitJob<R, S> implements AutoCloseable {
  private final TaskRunner runner;
  private final Kind<R, S> kind;
  private final List<JobFolder> folders = new ArrayList<>();
  private final Map<String, List<Read<R, S>>> byFile = new LinkedHashMap<>();

  /** A kind of task, whose result {@code R} has an {@code S} for each of its splits. */
  record Kind<R, S>(
      String purpose,
      Function<List<InputSplit>, Task<R>> task,
      Class<R> type,
      Function<R, List<S>> splits,
      Function<S, InputSplit.Outcome> outcome) {}

  /** A split, what it gave, and the attempt that read it. */
  record Read<R, S>(InputSplit split, S result, JobFolder.Done<R> attempt) {}

  SplitJob(TaskRunner runner, Kind<R, S> kind) {
    this.runner = runner;
    this.kind = kind;
  }

  /** Reads the splits, and returns the names of the files that had to be read again whole. */
  List<String> run(List<InputSplit> splits) {
    byFile.putAll(submit(splits));
    List<InputSplit> whole =
        byFile.values().stream()
            .filter(parts -> parts.size() > 1 && !areSound(parts))
            .map(parts -> parts.get(0).split().withPart(FilePart.WHOLE))
            .toList();
    if (!whole.isEmpty()) {
      byFile.putAll(submit(whole));
    }
    return whole.stream().map(InputSplit::name).toList();
  }

  /** Returns what each file's splits gave, in the order of the files and of their parts. */
  Map<String, List<Read<R, S>>> byFile() {
    return byFile;
  }

  @Override
  public void close() {
    folders.forEach(JobFolder::close);
  }

  private Map<String, List<Read<R, S>>> submit(List<InputSplit> splits) {
    // A part has a task to itself, so that its rows can be discarded without those of other files.
    List<List<InputSplit>> groups =
        Packing.groups(
            splits,
            split -> split.part().isWhole() ? split.size() : runner.splitSize() + 1,
            runner.splitSize());
    JobFolder folder = runner.newJob();
    folders.add(folder);
    List<JobFolder.Done<R>> done =
        folder.run(runner, kind.purpose(), groups.stream().map(kind.task()).toList(), kind.type());
    Map<String, List<Read<R, S>>> reads = new LinkedHashMap<>();
    for (int task = 0; task < groups.size(); task++) {
      List<S> results = kind.splits().apply(done.get(task).result());
      for (int at = 0; at < results.size(); at++) {
        InputSplit split = groups.get(task).get(at);
        reads
            .computeIfAbsent(split.name(), name -> new ArrayList<>())
            .add(new Read<>(split, results.get(at), done.get(task)));
      }
    }
    return reads;
  }

  private boolean areSound(List<Read<R, S>> parts) {
    Dialect dialect = null;
    for (Read<R, S> part : parts) {
      InputSplit.Outcome outcome = kind.outcome().apply(part.result());
      if (outcome.read() == null) {
        // With that many rejects in a sound part, the period is refused whatever follows.
        return RejectFile.TOO_MANY.equals(outcome.refusal());
      }
      Dialect own = outcome.read().result().dialect();
      if (dialect != null && dialect.contradicts(own)) {
        return false;
      }
      dialect = dialect == null ? own : dialect.plus(own);
    }
    return true;
  }
}
