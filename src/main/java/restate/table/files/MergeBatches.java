package restate.table.files;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import restate.storage.FileEntry;

/** Plans the merges of one partition after another, and hands on a bounded amount at a time. */
public final class MergeBatches<P> {
  private static final int MOST_MERGES = 1_000;
  private static final int MOST_FILES = 20_000;
  private static final long MOST_BYTES = 4L << 30;

  private final boolean thorough;
  private final Consumer<List<Merge<P>>> batches;
  private final List<Merge<P>> batch = new ArrayList<>();
  private long files;
  private long bytes;

  /**
   * Begins with no merges.
   *
   * @param thorough whether to rewrite a larger file even for the sake of a few small ones
   * @param batches makes the merges
   */
  public MergeBatches(boolean thorough, Consumer<List<Merge<P>>> batches) {
    this.thorough = thorough;
    this.batches = batches;
  }

  /**
   * Plans a partition's merges.
   *
   * @param free those of its files that may be merged
   * @param held how many data files it has
   */
  public void add(P partition, List<FileEntry> free, int held) {
    for (List<FileEntry> group : MergePolicy.groups(free, thorough)) {
      batch.add(new Merge<>(partition, group, held));
      files += group.size();
      bytes += MergePolicy.bytes(group);
      if (batch.size() >= MOST_MERGES || files >= MOST_FILES || bytes >= MOST_BYTES) {
        flush();
      }
    }
  }

  /** Hands on the merges that are left. */
  public void flush() {
    if (!batch.isEmpty()) {
      batches.accept(List.copyOf(batch));
    }
    batch.clear();
    files = 0;
    bytes = 0;
  }
}
