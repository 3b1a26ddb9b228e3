package restate.localhive;

import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.hive.ql.hooks.ExecuteWithHookContext;
import org.apache.hadoop.hive.ql.hooks.HookContext;
import org.apache.hadoop.hive.ql.io.IOContext;
import org.apache.hadoop.hive.ql.io.IOContextMap;

/**
 * Forgets, before each statement, that an earlier one failed to read a file. Hive notes that in a
 * static map, as it expects the task's process to end. Here it does not end, and every later task
 * of the same name would throw its rows away and report success.
 */
public final class ReadFailureReset implements ExecuteWithHookContext {
  @Override
  public void run(HookContext statement) throws IllegalAccessException {
    Map<?, ?> byTask =
        (Map<?, ?>) FieldUtils.readStaticField(IOContextMap.class, "globalMap", true);
    byTask.values().forEach(context -> ((IOContext) context).setIOExceptions(false));
  }
}
