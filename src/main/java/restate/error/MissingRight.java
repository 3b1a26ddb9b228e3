package restate.error;

import com.google.common.base.Throwables;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A right that HDFS has denied, to restate or to Hive.
 *
 * @param access what HDFS calls the right, such as {@code READ_EXECUTE}
 */
public record MissingRight(String user, String access, String path, boolean isFolder) {
  private static final Pattern DENIAL =
      Pattern.compile(
          "Permission denied: user=([\\w.@/-]+), access=(\\w+), inode=\"([^\"]+)\":[^:]*:[^:]*:([-d])");

  /**
   * Matches a path from its first folder that is one of many: a partition, an attempt or a probe.
   */
  private static final Pattern ONE_OF_MANY =
      Pattern.compile(
          "/(?:[^/]*_not_tmp_space\\.db|_restate_staging|_restate-|\\w+=|\\.hive-staging).*");

  public static Optional<MissingRight> in(Throwable thrown) {
    return Throwables.getCausalChain(thrown).stream()
        .flatMap(cause -> DENIAL.matcher(String.valueOf(cause.getMessage())).results())
        .findFirst()
        .map(MissingRight::of);
  }

  /** Says who lacks the right, and ends in a line with the command that grants it. */
  public String advice() {
    String lasting = ONE_OF_MANY.matcher(path).replaceFirst("");
    String folder =
        lasting.equals(path) && !isFolder ? path.substring(0, path.lastIndexOf('/')) : lasting;
    String lacks = "The user " + user + " lacks a right in HDFS. ";
    if (access.equals("EXECUTE") && folder.equals(path)) {
      return lacks + grant("-m user:" + user + ":--x", folder);
    }
    if (folder.lastIndexOf('/') <= 0) {
      // Nobody should be told to open up the top of the file system.
      return lacks + "Have the folder created for that user, and run restate doctor.";
    }
    String entry = "user:" + user + (access.matches("READ|READ_EXECUTE|EXECUTE") ? ":r-x" : ":rwx");
    boolean below = !folder.equals(path) || !access.equals("WRITE");
    return lacks + grant((below ? "-R -m " : "-m ") + entry + ",default:" + entry, folder);
  }

  /** Returns the advice for a folder that is to be this user's own, and cannot be created. */
  public String adviceToCreate(String folder) {
    String word = Wording.shellWord(folder);
    return "The user "
        + user
        + " may not create it. As the HDFS superuser, run:\n  hdfs dfs -mkdir -p "
        + word
        + " && hdfs dfs -chown "
        + user
        + " "
        + word;
  }

  private static String grant(String options, String folder) {
    return "As the folder's owner or the superuser, run:\n  hdfs dfs -setfacl "
        + options
        + " "
        + Wording.shellWord(folder);
  }

  private static MissingRight of(MatchResult denial) {
    return new MissingRight(
        denial.group(1), denial.group(2), denial.group(3), denial.group(4).equals("d"));
  }
}
