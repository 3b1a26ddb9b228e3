package restate.datafile.staging;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.math.IntMath;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import restate.datafile.orc.OrcFileWriter;
import restate.datafile.orc.VectorBatch;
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

  /** A file that is being written. It is a final one if it has only one target. */
  private record Part(Location location, List<StagedFile> targets, OrcFileWriter writer) {}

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
      targets.add(
          new StagedFile(
              number,
              some.size(),
              0,
              Maps.toMap(some, hour -> requireNonNull(shared.rows().get(hour)))));
    }
    if (!staging.isWritten()) {
      return targets;
    }
    HourSplitter splitter = new HourSplitter(staging, period, mostOpen);
    try {
      splitter.split(staging.stagedFile(shared.number()), targets);
      return splitter.finished;
    } catch (RuntimeException e) {
      splitter.created.forEach(OrcFileWriter::abandon);
      throw e;
    }
  }

  private void split(Location source, List<StagedFile> targets) {
    List<List<StagedFile>> groups =
        Lists.partition(
            targets, IntMath.divide(targets.size(), Math.max(mostOpen, 2), RoundingMode.UP));
    Map<Part, Long> sizes = new LinkedHashMap<>();
    for (List<List<StagedFile>> pass : Lists.partition(groups, mostOpen)) {
      List<Part> parts = pass.stream().map(group -> create(source, group)).toList();
      source.attempt("read", () -> copy(source, parts));
      parts.forEach(part -> sizes.put(part, part.writer().finish()));
    }
    source.delete();
    sizes.forEach(
        (part, size) -> {
          StagedFile first = part.targets().get(0);
          if (part.targets().size() > 1) {
            split(part.location(), part.targets());
          } else {
            finished.add(new StagedFile(first.number(), first.eventHours(), size, first.rows()));
          }
        });
  }

  private Part create(Location source, List<StagedFile> targets) {
    StagedFile first = targets.get(0);
    Location location =
        targets.size() > 1
            ? source.parent().child(created.size() + "-" + source.name())
            : staging.isForTable()
                ? staging.tableFile(period, first.rows().keySet().iterator().next())
                : staging.stagedFile(first.number());
    OrcFileWriter writer =
        isTableFile(targets)
            ? staging.orc().createForTable(location, false)
            : staging.orc().createStaged(location);
    created.add(writer);
    return new Part(location, targets, writer);
  }

  private boolean isTableFile(List<StagedFile> targets) {
    return staging.isForTable() && targets.size() == 1;
  }

  private Location copy(Location source, List<Part> parts) throws IOException {
    Map<String, Part> byHour = new HashMap<>();
    parts.forEach(
        part ->
            part.targets()
                .forEach(
                    target ->
                        target.rows().keySet().forEach(hour -> byHour.put(hour.digits(), part))));
    int columns = staging.shape().columns().size();
    try (Reader reader = staging.orc().open(source);
        RecordReader rows = reader.rows()) {
      VectorizedRowBatch batch = VectorBatch.create(reader.getSchema());
      VectorizedRowBatch withKeys = VectorBatch.firstColumns(batch, batch.numCols);
      VectorizedRowBatch withoutKeys = VectorBatch.firstColumns(batch, columns);
      BytesColumnVector hours = (BytesColumnVector) batch.cols[columns];
      LongColumnVector numbers = (LongColumnVector) batch.cols[batch.numCols - 1];
      while (rows.nextBatch(batch)) {
        for (int row = 0; row < batch.size; ) {
          int first = row;
          String hour = hours.toString(row);
          while (row < batch.size && hour.equals(hours.toString(row))) {
            row++;
          }
          Part part = byHour.get(hour);
          if (part != null) {
            VectorizedRowBatch run = isTableFile(part.targets()) ? withoutKeys : withKeys;
            run.selectedInUse = true;
            run.size = row - first;
            for (int at = 0; at < run.size; at++) {
              run.selected[at] = first + at;
            }
            numbers.fill(part.targets().get(0).number());
            part.writer().write(run);
          }
        }
      }
    }
    return source;
  }
}
