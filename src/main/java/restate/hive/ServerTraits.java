package restate.hive;

import java.util.stream.Stream;

/**
 * The behaviour that differs between Hive servers.
 *
 * @param purges whether the server honours {@code external.table.purge}
 * @param wantsExternal whether a new table should be external
 * @param partitionsPerInsert how many partitions one INSERT may write
 */
public record ServerTraits(boolean purges, boolean wantsExternal, int partitionsPerInsert) {
  /** Hive's default limit on dynamic partitions per task. It also limits a task's open writers. */
  private static final int USUAL_CAP = 100;

  public static final ServerTraits LOCAL = new ServerTraits(true, true, USUAL_CAP);

  public static ServerTraits of(HiveSession session) {
    boolean purges = !session.version().matches("[0-3]\\..*");
    int cap =
        Stream.of("hive.exec.max.dynamic.partitions", "hive.exec.max.dynamic.partitions.pernode")
            .flatMap(key -> session.setting(key).stream())
            .filter(value -> value.matches("[1-9][0-9]{0,8}"))
            .map(Integer::parseInt)
            .reduce(USUAL_CAP, Math::min);
    return new ServerTraits(purges, purges || session.isOn("hive.strict.managed.tables"), cap);
  }
}
