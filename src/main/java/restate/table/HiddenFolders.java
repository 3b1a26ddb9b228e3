package restate.table;

/**
 * In a statement that touches a transactional table, Hive 4 skips every ORC file with a "/." or a
 * "/_" anywhere in its path, and reports success. It spares only paths that contain the name of its
 * folder for temporary tables ({@code AcidUtils.acidTempDirFilter}).
 */
public final class HiddenFolders {
  /** Ends the name of each folder of ORC files that is hidden, or may be below one that is. */
  public static final String READ_ANYWAY = "_not_tmp_space.db";

  private HiddenFolders() {}
}
