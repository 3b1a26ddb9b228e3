package restate.datafile.staging;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import restate.model.PeriodId;
import restate.model.RowBatch;

/**
 * Splits a file that many partitions share: into one table file for each, or else into files that
 * are each small enough for one INSERT. If those are more than may be open at once, it splits the
 * file into a few parts, and then each of those.
 */
record PartitionSplitter(StagingFiles staging, PeriodId period, int mostOpen) {
  /** Splits and deletes the shared file, and returns the files that replace it. */
  List<StagedFile> split(StagedFile shared) {
    int perFile = staging.isForTable() ? 1 : staging.partitionsPerFile();
    List<List<String>> targets =
        Lists.partition(shared.rows().keySet().stream().sorted().toList(), perFile);
    int perPart = IntMath.divide(targets.size(), Math.max(mostOpen, 2), RoundingMode.UP);
    List<StagedFile> finished = new ArrayList<>();
    List<StagedFile> parts = new ArrayList<>();
    for (List<List<List<String>>> pass :
        Lists.partition(Lists.partition(targets, perPart), mostOpen)) {
      List<StagedFileWriter> writers = new ArrayList<>();
      try {
        Map<String, StagedFileWriter> byKey = new HashMap<>();
        for (List<List<String>> group : pass) {
          boolean isShared = !staging.isForTable() || group.size() > 1;
          StagedFileWriter writer = new StagedFileWriter(staging, period, isShared, false);
          writers.add(writer);
          for (String key : Iterables.concat(group)) {
            byKey.put(key, writer);
            writer.count(key, requireNonNull(shared.rows().get(key)));
          }
        }
        copy(shared, byKey);
        for (int at = 0; at < pass.size(); at++) {
          (pass.get(at).size() > 1 ? parts : finished).add(writers.get(at).finish());
        }
      } finally {
        writers.forEach(StagedFileWriter::close);
      }
    }
    if (staging.isWritten()) {
      staging.stagedFile(shared.number()).delete();
    }
    parts.forEach(part -> finished.addAll(split(part)));
    return finished;
  }

  private void copy(StagedFile shared, Map<String, StagedFileWriter> byKey) {
    BiConsumer<@Nullable String, RowBatch> route =
        (key, rows) -> {
          if (key != null && byKey.containsKey(key)) {
            byKey.get(key).write(key, rows);
          }
        };
    if (staging.isWritten()) {
      staging
          .stagedFormat()
          .read(
              staging.stagedFile(shared.number()).statExisting(),
              rows -> rows.forEachRun(staging.columnCount(), route));
    }
  }
}
