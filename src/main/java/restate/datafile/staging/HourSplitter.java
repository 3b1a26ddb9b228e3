package restate.datafile.staging;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import restate.datafile.DataFile;
import restate.datafile.orc.OrcFileWriter;
import restate.datafile.orc.OrcFiles;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.storage.Location;

/**
 * Splits a file that many event hours share: into one table file for each event hour, or else into
 * files that are each small enough for one INSERT. If those are more than may be open at once, it
 * splits the file into a few parts, and then each of those.
 */
final class HourSplitter {
  private final StagingFiles staging;
  private final PeriodId period;
  private final int mostOpen;
  private final List<OrcFileWriter> created = new ArrayList<>();
  private final List<StagedFile> finished = new ArrayList<>();

  private HourSplitter(StagingFiles staging, PeriodId period, int mostOpen) {
    this.staging = staging;
    this.period = period;
    this.mostOpen = mostOpen;
  }

  /**
   * Splits and deletes the shared file, and returns the files that replace it. Those for an INSERT
   * get the numbers after the shared file's, which must be free.
   */
  static List<StagedFile> split(
      StagingFiles staging, PeriodId period, StagedFile shared, int mostOpen) {
    List<StagedFile> targets = new ArrayList<>();
    List<EventHour> hours = shared.rows().keySet().stream().sorted().toList();
    for (List<EventHour> some :
        Lists.partition(hours, staging.isForTable() ? 1 : staging.hoursPerFile())) {
      int number = shared.number() + (staging.isForTable() ? 0 : targets.size() + 1);
      Map<EventHour, Long> rows = Maps.toMap(some, hour -> requireNonNull(shared.rows().get(hour)));
      targets.add(new StagedFile(number, 0, rows));
    }
    if (!staging.isWritten()) {
      return targets;
    }
    HourSplitter splitter = new HourSplitter(staging, period, mostOpen);
    try {
      splitter.split(staging.stagedFile(shared.number()), targets);
      return splitter.finished;
    } finally {
      splitter.created.forEach(OrcFileWriter::close);
    }
  }

  private void split(Location source, List<StagedFile> targets) {
    List<List<StagedFile>> groups =
        Lists.partition(
            targets, IntMath.divide(targets.size(), Math.max(mostOpen, 2), RoundingMode.UP));
    List<DataFile> parts = new ArrayList<>();
    for (List<List<StagedFile>> pass : Lists.partition(groups, mostOpen)) {
      Map<String, OrcFiles.Target> byHour = new HashMap<>();
      for (List<StagedFile> group : pass) {
        OrcFiles.Target part = new OrcFiles.Target(create(source, group), group.get(0).number());
        group.forEach(
            target -> target.rows().keySet().forEach(hour -> byHour.put(hour.digits(), part)));
        created.add(part.writer());
      }
      staging.orc().copy(source, byHour);
      created
          .subList(created.size() - pass.size(), created.size())
          .forEach(writer -> parts.add(writer.finish()));
    }
    source.delete();
    for (int at = 0; at < groups.size(); at++) {
      StagedFile first = groups.get(at).get(0);
      if (groups.get(at).size() > 1) {
        split(parts.get(at).location(), groups.get(at));
      } else {
        finished.add(new StagedFile(first.number(), parts.get(at).size(), first.rows()));
      }
    }
  }

  /** Creates the file for these targets. It is a final one if there is only one. */
  private OrcFileWriter create(Location source, List<StagedFile> targets) {
    StagedFile first = targets.get(0);
    if (targets.size() > 1) {
      Location part = source.parent().child(created.size() + "-" + source.name());
      return staging.orc().createStaged(part);
    }
    return staging.isForTable()
        ? staging.orc().createForTable(staging.tableFile(period, first.hour()), false)
        : staging.orc().createStaged(staging.stagedFile(first.number()));
  }
}
