package restate.table.hive.sql;

/**
 * Works around Hive's treatment of hidden folders. In a statement that touches a transactional
 * table, Hive 4 skips every ORC file with a "/." or a "/_" anywhere in its path, and reports
 * success. It exempts only paths that contain the name of its folder for temporary tables ({@code
 * AcidUtils.acidTempDirFilter}).
 */
public final class HiddenFolders {
  /** The suffix for each folder of ORC files that is hidden, or may be below a hidden folder. */
  public static final String READ_ANYWAY = "_not_tmp_space.db";

  private HiddenFolders() {}

  /** Returns true if Hive would skip the ORC files in this folder. */
  public static boolean hides(String folder) {
    return (folder.contains("/.") || folder.contains("/_")) && !folder.contains("_tmp_space.db");
  }
}
