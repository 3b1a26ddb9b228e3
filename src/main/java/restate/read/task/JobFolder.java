package restate.read.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.MaskKey;
import restate.storage.FileEntry;
import restate.storage.Json;
import restate.storage.Location;
import restate.storage.PrivateFolders;
import restate.storage.Storage;
import restate.storage.Workers;

/**
 * The folder through which a client and the tasks of one job talk. An attempt writes its result
 * last, and atomically, so an attempt with a result is complete. Nothing but the client that made
 * the folder ever reads it, which is why a job that outlives its client can change no table.
 */
public final class JobFolder implements AutoCloseable {
  private static final Map<String, Class<? extends Task<?>>> KINDS =
      Maps.uniqueIndex(
          List.of(ChecksumTask.class, KeyTask.class, RowTask.class), Class::getSimpleName);

  private final Location folder;
  private int tasks;

  /** A task's result, and the folder of the attempt that gave it. */
  record Done<R>(R result, Location folder) {}

  private record Stored(String kind, JsonNode task) {
    Stored(Task<?> task) {
      this(task.getClass().getSimpleName(), Json.MAPPER.valueToTree(task));
    }
  }

  public JobFolder(Location folder) {
    this.folder = folder;
  }

  public Location location() {
    return folder;
  }

  public int taskCount() {
    return tasks;
  }

  /** Runs the tasks as this folder's one job, and returns their results in the same order. */
  <R> List<Done<R>> run(
      TaskRunner runner, String purpose, List<? extends Task<R>> all, TypeReference<R> type) {
    tasks = all.size();
    if (all.isEmpty()) {
      return List.of();
    }
    // It lies in staging, but only the tasks read it, and they run as this user.
    PrivateFolders.createClosed(folder);
    List<Integer> numbers = IntStream.range(0, tasks).boxed().toList();
    Workers.map(
        numbers, number -> taskFile(number).create(Json.bytes(new Stored(all.get(number)))));
    runner.run(purpose, this);
    Map<String, String> attempts = new HashMap<>();
    for (String name : folder.child("results").names()) {
      attempts.putIfAbsent(name.replaceFirst("-.*", ""), name);
    }
    return Workers.map(
        numbers,
        number -> {
          String attempt = attempts.get("" + number);
          if (attempt == null) {
            throw new Failure(
                ErrorCode.YARN_FAILED,
                "A task has left no result in "
                    + folder
                    + ".\nSet staging to a folder that all machines share, and see that nothing removes files from it.");
          }
          return new Done<>(
              parse(folder.child("results/" + attempt), type), folder.child("attempts/" + attempt));
        });
  }

  /** Makes one attempt at a task, on the machine that is to do it. */
  public void attempt(int number, Storage storage, Optional<MaskKey> maskKey, Runnable alive) {
    String attempt = number + "-" + UUID.randomUUID();
    Stored stored = parse(taskFile(number), new TypeReference<Stored>() {});
    try {
      Task<?> task =
          Json.MAPPER.convertValue(stored.task(), requireNonNull(KINDS.get(stored.kind())));
      Location own = folder.child("attempts/" + attempt);
      Object result = task.run(new Task.Context(storage, own, maskKey, alive));
      folder.child("results/" + attempt).create(Json.bytes(result));
    } catch (RuntimeException | OutOfMemoryError e) {
      String why = e instanceof Failure failure ? failure.getMessage() : e.toString();
      folder.child("failures/" + attempt).create(why.getBytes(UTF_8));
      throw e;
    }
  }

  /** Returns why the last attempt failed that could still say so. */
  public Optional<String> failure() {
    return folder.child("failures").list().stream()
        .filter(file -> !file.name().startsWith("."))
        .max(Comparator.comparingLong(FileEntry::modified))
        .map(file -> new String(file.location().read(), UTF_8));
  }

  @Override
  public void close() {
    folder.deleteQuietly();
  }

  private Location taskFile(int number) {
    return folder.child("tasks/" + number + ".json");
  }

  private static <T> T parse(Location file, TypeReference<T> type) {
    return file.attempt("read", () -> Json.MAPPER.readValue(file.read(), type));
  }
}
