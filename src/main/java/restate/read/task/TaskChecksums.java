package restate.read.task;

import com.fasterxml.jackson.core.type.TypeReference;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.storage.ChecksumDelegate;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.Workers;

/** Has tasks copy and sum files. A sum is kept for the run, while its file looks the same. */
public final class TaskChecksums implements ChecksumDelegate {
  /** The client reads less than this itself, in far less time than a job takes to start. */
  private static final long LEAST_BYTES = 1024 * 1024;

  private final TaskRunner runner;
  private final Map<Location, Known> known = new ConcurrentHashMap<>();
  private final Set<Location> prefetched = new HashSet<>();

  private record Known(FileEntry file, String sha256) {}

  private TaskChecksums(TaskRunner runner) {
    this.runner = runner;
  }

  public static ChecksumDelegate of(Optional<TaskRunner> runner) {
    return runner.<ChecksumDelegate>map(TaskChecksums::new).orElse(NONE);
  }

  /** Has one task copy this file into the folder, and fails unless it did. */
  public static void tryOut(TaskRunner runner, Location file, Location folder) {
    ChecksumTask task = new ChecksumTask(List.of(file.uri()), folder.uri());
    ChecksumTask.Sum sum = run(runner, "try the cluster", List.of(task)).get(file.uri());
    if (sum == null || !folder.child(sum.draft()).exists()) {
      throw new Failure(
          ErrorCode.YARN_FAILED,
          "A task does not find the same files in "
              + folder
              + " as restate.\nUse a store that all machines share.");
    }
  }

  @Override
  public void prefetch(Stream<Location> files) {
    List<Location> wanted =
        files.filter(file -> !known.containsKey(file) && prefetched.add(file)).toList();
    sum(Workers.map(wanted, Location::stat).stream().flatMap(Optional::stream).toList(), null);
  }

  @Override
  public Optional<String> sha256(Location file) {
    return Optional.ofNullable(known.get(file))
        .filter(found -> found.file().isUnchanged())
        .map(Known::sha256);
  }

  @Override
  public void note(Location file, String sha256) {
    file.stat().ifPresent(found -> known.put(file, new Known(found, sha256)));
  }

  @Override
  public Map<Location, Copy> copy(List<FileEntry> files, Location folder) {
    return Maps.transformValues(
        sum(files, folder.uri()), sum -> new Copy(folder.child(sum.draft()), sum.sha256()));
  }

  @CanIgnoreReturnValue
  private Map<Location, ChecksumTask.Sum> sum(List<FileEntry> given, @Nullable String copyTo) {
    // A file on this machine's disk, such as one named on the command line, may be on no other.
    List<FileEntry> files =
        given.stream()
            .filter(file -> !file.isFolder() && file.location().onDisk().isEmpty())
            .toList();
    Map<Location, ChecksumTask.Sum> sums = new HashMap<>();
    if (files.stream().mapToLong(FileEntry::size).sum() < LEAST_BYTES) {
      return sums;
    }
    List<ChecksumTask> tasks = new ArrayList<>();
    for (List<FileEntry> some : Packing.groups(files, FileEntry::size, runner.splitSize())) {
      tasks.add(
          new ChecksumTask(some.stream().map(file -> file.location().uri()).toList(), copyTo));
    }
    String purpose = (copyTo == null ? "sum " : "archive ") + Wording.count(files.size(), "file");
    Map<String, ChecksumTask.Sum> byUri = run(runner, purpose, tasks);
    for (FileEntry file : files) {
      ChecksumTask.Sum sum = byUri.get(file.location().uri());
      if (sum != null) {
        sums.put(file.location(), sum);
        known.put(file.location(), new Known(file, sum.sha256()));
      }
    }
    return sums;
  }

  private static Map<String, ChecksumTask.Sum> run(
      TaskRunner runner, String purpose, List<ChecksumTask> tasks) {
    Map<String, ChecksumTask.Sum> byUri = new HashMap<>();
    try (JobFolder job = runner.newJob()) {
      job.run(runner, purpose, tasks, new TypeReference<ChecksumTask.Result>() {})
          .forEach(done -> byUri.putAll(done.result().sums()));
    }
    return byUri;
  }
}
