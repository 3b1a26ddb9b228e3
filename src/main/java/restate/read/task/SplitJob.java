package restate.read.task;

import com.fasterxml.jackson.core.type.TypeReference;
import java.util.ArrayList;
import java.util.Iterator;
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
final class SplitJob<S> implements AutoCloseable {
  private final TaskRunner runner;
  private final String purpose;
  private final TypeReference<SplitResults<S>> resultType;
  private final Function<List<InputSplit>, Task<SplitResults<S>>> task;
  private final List<JobFolder> folders = new ArrayList<>();
  private final Map<String, List<Read<S>>> byFile = new LinkedHashMap<>();

  /** A split, what it gave, and the attempt that read it. */
  record Read<S>(
      InputSplit split, SplitResults.Outcome<S> outcome, JobFolder.Done<SplitResults<S>> attempt) {}

  SplitJob(
      TaskRunner runner,
      String purpose,
      TypeReference<SplitResults<S>> resultType,
      Function<List<InputSplit>, Task<SplitResults<S>>> task) {
    this.runner = runner;
    this.purpose = purpose;
    this.resultType = resultType;
    this.task = task;
  }

  /** Reads the splits, and returns the files that had to be read again whole. */
  List<InputSplit> run(List<InputSplit> splits) {
    byFile.putAll(submit(splits));
    List<InputSplit> whole =
        byFile.values().stream()
            .filter(parts -> parts.size() > 1 && !areSound(parts))
            .map(parts -> parts.get(0).split().withPart(FilePart.WHOLE))
            .toList();
    if (!whole.isEmpty()) {
      byFile.putAll(submit(whole));
    }
    return whole;
  }

  /** Returns what each file's splits gave, in the order of the files and of their parts. */
  Map<String, List<Read<S>>> byFile() {
    return byFile;
  }

  @Override
  public void close() {
    folders.forEach(JobFolder::close);
  }

  private Map<String, List<Read<S>>> submit(List<InputSplit> splits) {
    // A part has a task to itself, so that its rows can be discarded without those of other files.
    List<List<InputSplit>> groups =
        Packing.groups(
            splits,
            split -> split.part().isWhole() ? split.size() : runner.splitSize() + 1,
            runner.splitSize());
    JobFolder folder = runner.newJob();
    folders.add(folder);
    List<JobFolder.Done<SplitResults<S>>> done =
        folder.run(runner, purpose, groups.stream().map(task).toList(), resultType);
    Map<String, List<Read<S>>> reads = new LinkedHashMap<>();
    for (int group = 0; group < groups.size(); group++) {
      Iterator<SplitResults.Outcome<S>> outcomes = done.get(group).result().splits().iterator();
      for (InputSplit split : groups.get(group)) {
        reads
            .computeIfAbsent(split.name(), name -> new ArrayList<>())
            .add(new Read<>(split, outcomes.next(), done.get(group)));
      }
    }
    return reads;
  }

  private boolean areSound(List<Read<S>> parts) {
    Dialect dialect = null;
    for (Read<S> part : parts) {
      SplitResults.Outcome<S> outcome = part.outcome();
      if (outcome.read() == null) {
        // With that many rejects in a sound part, the period is refused whatever follows.
        return RejectFile.TOO_MANY.equals(outcome.refusal());
      }
      Dialect own = outcome.read().dialect();
      if (dialect != null && dialect.contradicts(own)) {
        return false;
      }
      dialect = dialect == null ? own : dialect.plus(own);
    }
    return true;
  }
}
