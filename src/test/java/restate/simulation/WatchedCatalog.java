package restate.simulation;

import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationTargetException;
import java.util.function.Function;
import restate.table.EventTable;
import restate.table.TableAccess;
import restate.table.TableCatalog;
import restate.table.iceberg.commit.Committer;

/** restate's own Iceberg tables, whose lock checks and fences are told to a {@link CommitOrder}. */
record WatchedCatalog(TableCatalog real, CommitOrder.Client client, Sabotage sabotage) {
  TableCatalog asCatalog() {
    return replacing(TableCatalog.class, real, "open", given -> open((TableAccess) given[0]));
  }

  private EventTable open(TableAccess access) {
    Runnable lockCheck =
        () -> {
          if (sabotage != Sabotage.NO_LOCK_CHECK || !isInCommitter()) {
            client.checkLock(access.lockCheck());
          }
        };
    EventTable table =
        real.open(
            new TableAccess(
                access.folders(),
                access.platform(),
                access.ledger(),
                access.claim(),
                access.report(),
                lockCheck,
                access.startsServer()));
    return replacing(
        EventTable.class,
        table,
        "fence",
        none -> {
          client.fence(access.lockCheck(), table::fence);
          return null;
        });
  }

  /** Returns the target, with another body for the method of this name. */
  private static <T> T replacing(
      Class<T> type, T target, String name, Function<Object[], Object> body) {
    return Reflection.newProxy(
        type,
        (proxy, method, arguments) -> {
          try {
            return method.getName().equals(name)
                ? body.apply(arguments)
                : method.invoke(target, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  private static boolean isInCommitter() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(frame -> frame.getClassName().equals(Committer.class.getName())));
  }
}
