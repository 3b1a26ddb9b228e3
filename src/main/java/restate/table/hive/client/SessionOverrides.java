package restate.table.hive.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.sql.Template;

/** Settings that hold for one statement, so that no other table's statement meets them. */
public final class SessionOverrides {
  private SessionOverrides() {}

  /**
   * Runs the work with those of the settings that the server accepts, and then puts the earlier
   * values back. A session whose statement has an unknown outcome is not used again, and is left as
   * it is.
   */
  @CanIgnoreReturnValue
  public static <T> T during(HiveSession session, Map<String, String> settings, Supplier<T> work) {
    Map<String, String> earlier = new TreeMap<>();
    settings.forEach(
        (key, value) -> {
          String before = session.setting(key).orElse("");
          if (!before.equals(value) && session.trySet(statement(key, value)).isEmpty()) {
            earlier.put(key, before);
          }
        });
    Runnable restore =
        () -> earlier.forEach((key, value) -> session.execute(statement(key, value)));
    T result;
    try {
      result = work.get();
    } catch (Failure e) {
      if (e.code() != ErrorCode.OUTCOME_UNKNOWN && e.code() != ErrorCode.INTERRUPTED) {
        restore.run();
      }
      throw e;
    }
    restore.run();
    return result;
  }

  private static String statement(String key, String value) {
    return Template.named("hive/set").with("setting", key + "=" + value).render();
  }
}
