package restate.table.files;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import restate.storage.FileEntry;

/** Chooses which of a partition's files are worth merging, by their sizes. */
final class MergePolicy {
  private static final long TARGET_BYTES = 128L << 20;

  /** A file of half the target is never merged again. */
  private static final long SMALL_BYTES = TARGET_BYTES / 2;

  /** A file of this size costs too little to be worth sparing. */
  private static final long TRIVIAL_BYTES = 4L << 20;

  private static final int MOST_FILES = 10_000;

  private MergePolicy() {}

  /**
   * Returns groups of files, each of which should become one file. Neighbouring periods go
   * together, so that a replacement rewrites few files.
   *
   * @param thorough whether to rewrite a larger file even for the sake of a few small ones
   */
  static List<List<FileEntry>> groups(List<FileEntry> files, boolean thorough) {
    List<FileEntry> small =
        files.stream()
            .filter(file -> file.size() < SMALL_BYTES)
            .sorted(Comparator.comparing(FileEntry::name))
            .toList();
    return pack(small).stream()
        .map(group -> thorough ? group : withoutLarger(group))
        .filter(group -> group.size() > 1)
        .toList();
  }

  static long bytes(List<FileEntry> files) {
    return files.stream().mapToLong(FileEntry::size).sum();
  }

  private static List<List<FileEntry>> pack(List<FileEntry> files) {
    List<List<FileEntry>> groups = new ArrayList<>();
    int first = 0;
    long bytes = 0;
    for (int next = 1; next <= files.size(); next++) {
      bytes += files.get(next - 1).size();
      if (bytes >= TARGET_BYTES || next - first == MOST_FILES || next == files.size()) {
        groups.add(files.subList(first, next));
        first = next;
        bytes = 0;
      }
    }
    return groups;
  }

  /**
   * Leaves out each file that would grow by less than half. However often a partition is compacted,
   * its rows are then rewritten only a few times.
   */
  private static List<FileEntry> withoutLarger(List<FileEntry> group) {
    List<FileEntry> kept = new ArrayList<>(group);
    while (!kept.isEmpty()) {
      FileEntry largest = Collections.max(kept, Comparator.comparingLong(FileEntry::size));
      if (largest.size() <= Math.max(TRIVIAL_BYTES, 2 * (bytes(kept) - largest.size()))) {
        break;
      }
      kept.remove(largest);
    }
    return kept;
  }
}
