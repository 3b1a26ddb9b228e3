package restate.datafile.staging;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.datafile.orc.OrcFileWriter;
import restate.datafile.orc.OrcFiles;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.storage.Folders;
import restate.storage.Location;

/** The folder of one attempt, and the files staged in it so far. */
public final class StagingFiles {

  /** Below this much input, opening and closing files takes longer than writing their rows. */
  private static final long SMALL_PERIOD_BYTES = 4 * 1024 * 1024;

  private final RowShape shape;
  private final int hoursPerFile;
  private final Optional<ForTable> forTable;
  private final Supplier<OrcFiles> orc;

  private final List<StagedFile> files = new ArrayList<>();
  private final ListMultimap<PeriodId, StagedFile> byPeriod = ArrayListMultimap.create();
  private Optional<Location> folder = Optional.empty();
  private boolean sharesHours;
  private int nextNumber;

  /**
   * Requests files that the table can use as they are, at {@code <period>/<event hour>/<name>}.
   *
   * @param properties the table's properties, some of which say how its files are written
   */
  public record ForTable(String name, Map<String, String> properties) {}

  /** An inclusive range of file numbers. */
  public record Range(int first, int last) {}

  /**
   * Starts with no files. Until {@link #writeTo} is called, files are planned but not written.
   *
   * @param hoursPerFile the most partitions that one INSERT may write
   */
  public StagingFiles(RowShape shape, int hoursPerFile, Optional<ForTable> forTable) {

    this.shape = shape;
    this.hoursPerFile = hoursPerFile;
    this.forTable = forTable;
    Map<String, String> properties = forTable.map(ForTable::properties).orElse(Map.of());
    this.orc = Suppliers.memoize(() -> new OrcFiles(shape.columns(), properties));
  }

  /** Returns an instance that writes nothing, for a read that only counts rows. */
  public static StagingFiles nowhere(RowShape shape) {
    return new StagingFiles(shape, Integer.MAX_VALUE, Optional.empty());
  }

  public void writeTo(Location place) {
    folder = Optional.of(place);
  }

  /** Returns the folder of a partition's file, relative to the attempt's folder. */
  public static String partitionFolder(String period, EventHour hour) {
    return period + "/" + hour;
  }

  /** What a task on another machine needs in order to write files for this folder. */
  public record Form(int hoursPerFile, @Nullable ForTable forTable, boolean written) {}

  public Form form() {
    return new Form(hoursPerFile, forTable.orElse(null), isWritten());
  }

  /**
   * Moves in a period's files that tasks have written, or else leaves none of them here.
   *
   * @param tasks each task's folder, with what it has staged there
   */
  public void moveIn(PeriodId period, Map<Location, List<StagedFile>> tasks) {
    Map<Location, Location> moves = new LinkedHashMap<>();
    List<StagedFile> added = new ArrayList<>();
    for (Map.Entry<Location, List<StagedFile>> task : tasks.entrySet()) {
      for (StagedFile file : task.getValue()) {
        int number = nextNumber + added.size();
        added.add(new StagedFile(number, file.size(), file.rows()));
        if (isWritten() && isForTable()) {
          Location own = tableFile(period, file.hour());
          moves.put(
              task.getKey().child(partitionFolder(period.digits(), file.hour()) + "/" + own.name()),
              own.parent().child(number + "-" + own.name()));
        } else if (isWritten()) {
          moves.put(task.getKey().child(stagedFile(file.number()).name()), stagedFile(number));
        }
      }
    }
    Folders.moveFiles(moves);
    add(period, added);
    sharesHours |= !tasks.isEmpty();
  }

  /**
   * Returns true if tasks have written the files, so that a partition's rows may be in any of them.
   */
  public boolean sharesHours() {
    return sharesHours;
  }

  /** Starts a period, whose files are added when it is finished. Only one may be open at a time. */
  public PeriodWriter begin(PeriodId period, long inputBytes) {
    return new PeriodWriter(this, period, inputBytes < SMALL_PERIOD_BYTES);
  }

  /**
   * Stages a marker row for each period, by which a MERGE finds that period's old rows. A marker
   * row has an empty event key.
   */
  public void mark(Collection<String> periods) {
    if (isWritten() && !periods.isEmpty()) {
      int number = nextNumber++;
      RowBatch marker = RowBatch.of(0, Instant.EPOCH, new Object[shape.columns().size()]);
      try (OrcFileWriter file = orc().createStaged(stagedFile(number))) {
        periods.forEach(period -> file.write(marker, List.of("", period, number)));
        files.add(new StagedFile(number, file.finish().size(), Map.of()));
      }
    }
  }

  /**
   * Removes the files of all other periods, which failed or were refused after they were written.
   * An INSERT takes every row of its files.
   */
  public void keepOnly(Collection<PeriodId> periods) {
    for (PeriodId period : List.copyOf(byPeriod.keySet())) {
      if (!periods.contains(period)) {
        List<StagedFile> unwanted = byPeriod.removeAll(period);
        if (isWritten() && !isForTable()) {
          unwanted.forEach(file -> stagedFile(file.number()).delete());
        }
        discardTableFiles(period);
        unwanted.forEach(files::remove);
      }
    }
  }

  public List<StagedFile> files() {
    return List.copyOf(files);
  }

  /** Returns the number of rows in the files for an INSERT. */
  public long rows() {
    return files.stream()
        .flatMap(file -> file.rows().values().stream())
        .mapToLong(Long::longValue)
        .sum();
  }

  public long bytes() {
    return files.stream().mapToLong(StagedFile::size).sum();
  }

  /** Groups the files into consecutive ranges, each small enough for one INSERT. */
  public List<Range> inserts() {
    List<Range> inserts = new ArrayList<>();
    int room = 0;
    for (StagedFile file : files) {
      int first = file.number();
      if (file.eventHours() > room) {
        room = hoursPerFile;
      } else {
        first = inserts.remove(inserts.size() - 1).first();
      }
      inserts.add(new Range(first, file.number()));
      room -= file.eventHours();
    }
    return inserts;
  }

  /** Returns the rows that these files have for each event day. */
  public SortedMap<EventHour, Long> rowsByDay(Range range) {
    SortedMap<EventHour, Long> days = new TreeMap<>();
    for (StagedFile file : files) {
      if (file.number() >= range.first() && file.number() <= range.last()) {
        file.rows().forEach((hour, rows) -> days.merge(dayOf(hour), rows, Long::sum));
      }
    }
    return days;
  }

  private static EventHour dayOf(EventHour hour) {
    return Grain.DAY.hourAt(Grain.DAY.index(hour.start()));
  }

  /** Returns the number for the next file. That of a removed file is not used again. */
  int nextNumber() {
    return nextNumber;
  }

  boolean isWritten() {
    return folder.isPresent();
  }

  boolean isForTable() {
    return forTable.isPresent();
  }

  int hoursPerFile() {
    return hoursPerFile;
  }

  OrcFiles orc() {
    return orc.get();
  }

  Location stagedFile(int number) {
    return folder.orElseThrow().child(number + ".orc");
  }

  Location tableFile(PeriodId period, EventHour hour) {
    return folder
        .orElseThrow()
        .child(partitionFolder(period.digits(), hour) + "/" + forTable.orElseThrow().name());
  }

  void discardTableFiles(PeriodId period) {
    if (isForTable()) {
      folder.ifPresent(root -> root.child(period.digits()).delete());
    }
  }

  void add(PeriodId period, List<StagedFile> finished) {
    int highest = finished.stream().mapToInt(StagedFile::number).max().orElse(-1);
    nextNumber = Math.max(nextNumber + finished.size(), highest + 1);
    files.addAll(finished);
    byPeriod.putAll(period, finished);
  }
}
