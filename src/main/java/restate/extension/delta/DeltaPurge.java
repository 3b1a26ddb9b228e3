package restate.extension.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.regex.Pattern;
import restate.commit.Run;
import restate.model.ProcessTime;
import restate.storage.FileEntry;
import restate.storage.FileWrites;
import restate.storage.Json;
import restate.storage.Location;

/**
 * Takes erased values out of the Delta copy's history, once its newest version has none. The old
 * files go as in a VACUUM. The log keeps its versions, but loses the statistics of replaced files,
 * because their least and greatest values are data too.
 */
record DeltaPurge(Run run, Location folder) {
  private static final Pattern COMMIT = Pattern.compile("[0-9]{20}\\.json");

  /** Files made from the commits, which repeat their statistics. Readers can do without them. */
  private static final Pattern DERIVED =
      Pattern.compile(
          "\\.?[0-9]{20}\\.(checkpoint\\..*|crc.*|[0-9]{20}\\.compacted\\..*)|\\..*\\.tmp.*|\\.draft-.*");

  void perform(Set<ProcessTime> periods) {
    DeltaLog log = new DeltaLog(folder);
    Set<String> live = log.files().stream().map(DataFile::path).collect(toSet());
    Location logFolder = folder.child("_delta_log");
    List<String> names = logFolder.names();
    Set<String> replaced = new HashSet<>();
    names.stream()
        .filter(COMMIT.asMatchPredicate())
        .forEach(name -> removeStatistics(logFolder.child(name), live, replaced));
    if (names.contains("0".repeat(20) + ".json")) {
      run.checkLock();
      logFolder.child("_last_checkpoint").delete();
      names.stream()
          .filter(DERIVED.asMatchPredicate())
          .forEach(name -> logFolder.child(name).delete());
    } else {
      run.report()
          .warn(
              "Another writer has trimmed the Delta log, so its checkpoints must stay, and their statistics may have erased values. To be rid of them, delete "
                  + folder
                  + ", and then: restate delta sync");
    }
    try (ParallelLister lister = new ParallelLister(folder)) {
      SortedMap<String, FileEntry> files = lister.files();
      run.checkLock();
      files.forEach(
          (path, file) -> {
            if (!live.contains(path)
                && (DataFile.isOwn(path)
                    ? mayHaveValues(DataFile.periodOf(path), periods)
                    : replaced.contains(path))) {
              file.location().delete();
            }
          });
    }
    run.deleteLeftovers(folder, entry -> entry.name().startsWith(ParquetExport.FOLDER));
  }

  /** Nothing shows whether a version had the values, once the archive has lost its files. */
  private boolean mayHaveValues(ProcessTime period, Set<ProcessTime> erasedFrom) {
    return erasedFrom.contains(period) || !run.ledger().hasEveryVersionOf(period);
  }

  private void removeStatistics(Location commit, Set<String> live, Set<String> replaced) {
    ByteArrayOutputStream clean = new ByteArrayOutputStream();
    boolean changed = false;
    for (String line : new String(commit.read(), UTF_8).lines().toList()) {
      JsonNode action = commit.attempt("read", () -> Json.MAPPER.readTree(line));
      boolean stripped = false;
      if ((action.has("add") ? action.get("add") : action.get("remove")) instanceof ObjectNode file
          && !live.contains(LogPaths.decode(file.path("path").asText()))) {
        replaced.add(LogPaths.decode(file.path("path").asText()));
        stripped = file.remove("stats") != null;
      }
      clean.writeBytes(stripped ? Json.bytes(action) : (line + "\n").getBytes(UTF_8));
      changed |= stripped;
    }
    if (changed) {
      run.checkLock();
      // On a disk, Hadoop keeps a checksum beside each file that it has written.
      commit.parent().child("." + commit.name() + ".crc").delete();
      FileWrites.replaceAtomically(commit, clean.toByteArray());
    }
  }
}
