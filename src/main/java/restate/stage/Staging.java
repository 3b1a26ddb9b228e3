package restate.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import restate.schema.RowShape;
import restate.storage.Location;
import restate.time.ProcessTime;

/** The folder of one attempt, and the files staged in it so far. */
public final class Staging {
  private final Optional<Location> folder;
  private final RowShape shape;
  private final int hoursPerFile;
  private final List<StagedFile> files = new ArrayList<>();

  /**
   * Starts with no files.
   *
   * @param folder empty for a dry run, which lays the files out and writes none
   * @param hoursPerFile the most partitions that one INSERT may write
   */
  public Staging(Optional<Location> folder, RowShape shape, int hoursPerFile) {
    this.folder = folder;
    this.shape = shape;
    this.hoursPerFile = hoursPerFile;
  }

  /** One period at a time. Its files count once it is finished. */
  public PeriodWriter begin(ProcessTime period) {
    return new PeriodWriter(this, period);
  }

  public List<StagedFile> files() {
    return List.copyOf(files);
  }

  public long bytes() {
    return files.stream().mapToLong(StagedFile::size).sum();
  }

  /** The files in runs of consecutive numbers, each small enough for one INSERT. */
  public List<List<StagedFile>> inserts() {
    List<List<StagedFile>> inserts = new ArrayList<>();
    int room = 0;
    for (StagedFile file : files) {
      if (file.eventHours() > room) {
        inserts.add(new ArrayList<>());
        room = hoursPerFile;
      }
      inserts.get(inserts.size() - 1).add(file);
      room -= file.eventHours();
    }
    return inserts;
  }

  Optional<Location> folder() {
    return folder;
  }

  RowShape shape() {
    return shape;
  }

  int hoursPerFile() {
    return hoursPerFile;
  }

  void add(List<StagedFile> finished) {
    files.addAll(finished);
  }
}
