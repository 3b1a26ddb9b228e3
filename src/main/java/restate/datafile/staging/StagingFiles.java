package restate.datafile.staging;

import static java.util.stream.Collectors.toCollection;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.datafile.DataFileWriter;
import restate.datafile.DataFormat;
import restate.datafile.RowKeys;
import restate.datafile.orc.OrcFileWriter;
import restate.datafile.orc.OrcFiles;
import restate.error.Refusal;
import restate.error.Wording;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.storage.Folders;
import restate.storage.Location;

/**
 * The folder of one attempt, and the files staged in it so far. They are either for an INSERT, and
 * may then have the rows of several partitions, or for the table itself.
 */
public final class StagingFiles {
  /** Below this much input, opening and closing files takes longer than writing their rows. */
  private static final long SMALL_PERIOD_BYTES = 4 * 1024 * 1024;

  /** The most partitions that one period may have in a table with column keys. */
  public static final int MOST_PARTITIONS = 10_000;

  private final RowShape shape;
  private final int partitionsPerFile;
  private final Optional<TableFileForm> forTable;
  private final Supplier<OrcFiles> staged;
  private final Supplier<DataFormat> tableFormat;
  private final Supplier<RowKeys> keys;
  private final List<StagedFile> files = new ArrayList<>();
  private final ListMultimap<PeriodId, StagedFile> byPeriod = ArrayListMultimap.create();
  private final AtomicInteger nextNumber = new AtomicInteger();
  private Optional<Location> folder = Optional.empty();
  private BiFunction<PeriodId, Integer, String> naming = (period, number) -> name(number, true);
  private boolean sharesPartitions;

  /** An inclusive range of file numbers. */
  public record Range(int first, int last) {}

  /** What a task on another machine needs in order to write files for this folder. */
  public record Form(int partitionsPerFile, @Nullable TableFileForm forTable, boolean written) {}

  /**
   * Starts with no files. Until {@link #writeTo} is called, files are planned but not written.
   *
   * @param partitionsPerFile the most partitions that one INSERT may write
   */
  public StagingFiles(RowShape shape, int partitionsPerFile, Optional<TableFileForm> forTable) {
    this.shape = shape;
    this.partitionsPerFile = partitionsPerFile;
    this.forTable = forTable;
    this.staged = Suppliers.memoize(() -> OrcFiles.staged(shape.columns()));
    this.tableFormat = Suppliers.memoize(() -> forTable.orElseThrow().format(shape));
    this.keys =
        Suppliers.memoize(
            () -> forTable.map(form -> form.keys(shape)).orElseGet(() -> RowKeys.of(shape)));
  }

  /** Returns an instance that writes nothing, for a read that only counts rows. */
  public static StagingFiles nowhere(RowShape shape) {
    return new StagingFiles(shape, Integer.MAX_VALUE, Optional.empty());
  }

  public void writeTo(Location place) {
    folder = Optional.of(place);
  }

  /** Gives the files for the table their final names at once, from their period and number. */
  public void writeTo(Location place, BiFunction<PeriodId, Integer, String> names) {
    writeTo(place);
    naming = names;
  }

  public Form form() {
    return new Form(partitionsPerFile, forTable.orElse(null), isWritten());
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
        StagedFile own = new StagedFile(newNumber(), file.size(), file.rows());
        added.add(own);
        if (isWritten()) {
          moves.put(task.getKey().child(nameOf(file)), locationOf(period, own));
        }
      }
    }
    checkPartitions(period, eventKeys(added).size());
    Folders.moveFiles(moves);
    add(period, added);
    sharesPartitions |= !tasks.isEmpty();
  }

  /** Returns true if tasks have written the files, so that a partition's rows may be in any. */
  public boolean sharesPartitions() {
    return sharesPartitions;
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
      int number = newNumber();
      RowBatch marker = RowBatch.of(0, Instant.EPOCH, new Object[shape.columns().size()]);
      try (OrcFileWriter file = createStaged(number)) {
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
        if (isWritten()) {
          unwanted.forEach(file -> locationOf(period, file).delete());
        }
        files.removeAll(Set.copyOf(unwanted));
      }
    }
  }

  public List<StagedFile> files() {
    return List.copyOf(files);
  }

  public List<StagedFile> files(PeriodId period) {
    return List.copyOf(byPeriod.get(period));
  }

  /** Returns the event keys of the partitions that get rows of this period. */
  public SortedSet<String> eventKeys(PeriodId period) {
    return eventKeys(byPeriod.get(period));
  }

  /**
   * Returns a finished file's usual name. No reader takes one for the table for a data file yet.
   */
  public String nameOf(StagedFile file) {
    return name(file.number(), isForTable());
  }

  public Location locationOf(PeriodId period, StagedFile file) {
    return isForTable() ? tableFile(period, file.number()) : stagedFile(file.number());
  }

  /** Returns the number of rows in the files. */
  public long rows() {
    return files.stream().mapToLong(StagedFile::rowCount).sum();
  }

  /** Groups the files into consecutive ranges, each small enough for one INSERT. */
  public List<Range> inserts() {
    List<Range> inserts = new ArrayList<>();
    int room = 0;
    for (StagedFile file : files) {
      int first = file.number();
      if (file.rows().size() > room) {
        room = partitionsPerFile;
      } else {
        first = inserts.remove(inserts.size() - 1).first();
      }
      inserts.add(new Range(first, file.number()));
      room -= file.rows().size();
    }
    return inserts;
  }

  public long bytes() {
    return files.stream().mapToLong(StagedFile::size).sum();
  }

  /** Returns the format of the files for the table. */
  public DataFormat tableFormat() {
    return tableFormat.get();
  }

  /** Returns the format of the files for an INSERT. */
  public OrcFiles stagedFormat() {
    return staged.get();
  }

  /** A table with only time keys is bounded by {@code source.max-event-hours} instead. */
  public void checkPartitions(PeriodId period, int count) {
    if (count > MOST_PARTITIONS && !keys().columns().isEmpty()) {
      throw new Refusal(
          "Period "
              + period
              + " would make more than "
              + Wording.count(MOST_PARTITIONS, "partition")
              + ".\nLook at its values of "
              + Wording.some(
                  Lists.transform(keys().columns(), at -> shape.columns().get(at).name()))
              + ". If they are right, load into a table that has keys with fewer values.");
    }
  }

  RowKeys keys() {
    return keys.get();
  }

  int mostOpenFiles() {
    int forInsert = stagedFormat().mostOpenFiles();
    return isForTable() ? Math.min(forInsert, tableFormat().mostOpenFiles()) : forInsert;
  }

  /** Returns the number for a new file. That of a removed file is not used again. */
  int newNumber() {
    return nextNumber.getAndIncrement();
  }

  int columnCount() {
    return shape.columns().size();
  }

  boolean isWritten() {
    return folder.isPresent();
  }

  boolean isForTable() {
    return forTable.isPresent();
  }

  int partitionsPerFile() {
    return partitionsPerFile;
  }

  OrcFileWriter createStaged(int number) {
    return stagedFormat().create(stagedFile(number), false);
  }

  DataFileWriter createForTable(PeriodId period, int number, boolean small) {
    return tableFormat().create(tableFile(period, number), small);
  }

  Location stagedFile(int number) {
    return folder.orElseThrow().child(name(number, false));
  }

  /** Deletes every file from this number on, which a period that failed has begun. */
  void discardFrom(PeriodId period, int first) {
    for (int number = first; isWritten() && number < nextNumber.get(); number++) {
      stagedFile(number).deleteQuietly();
      tableFile(period, number).deleteQuietly();
    }
  }

  void add(PeriodId period, List<StagedFile> finished) {
    finished.stream().sorted(Comparator.comparingInt(StagedFile::number)).forEach(files::add);
    byPeriod.putAll(period, finished);
  }

  private Location tableFile(PeriodId period, int number) {
    return folder.orElseThrow().child(naming.apply(period, number));
  }

  private static SortedSet<String> eventKeys(List<StagedFile> files) {
    return files.stream()
        .flatMap(file -> file.rows().keySet().stream())
        .collect(toCollection(TreeSet::new));
  }

  private static String name(int number, boolean isForTable) {
    return number + (isForTable ? ".part" : ".orc");
  }
}
