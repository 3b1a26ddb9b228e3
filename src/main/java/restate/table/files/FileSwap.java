package restate.table.files;

import java.util.List;
import restate.model.Partition;
import restate.storage.FileEntry;

/**
 * A change of one partition: these files in, and those out. A load, a replacement, a compaction and
 * an expiry are all lists of these.
 */
public record FileSwap(Partition partition, List<NewFile> in, List<FileEntry> out) {
  /**
   * A file that an attempt has written.
   *
   * @param staged its name in the attempt's folder
   * @param name its name in the partition
   */
  public record NewFile(String staged, String name) {}
}
