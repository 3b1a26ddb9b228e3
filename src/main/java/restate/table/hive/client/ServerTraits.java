package restate.table.hive.client;

import java.util.stream.Stream;

/**
 * The behaviour that differs between Hive servers. A vendor's Hive 3, such as Cloudera's, is taken
 * not to purge. If it does, the rows are still right, and a replacement costs one needless INSERT.
 *
 * @param purges whether the server honours {@code external.table.purge}
 * @param wantsExternal whether a new table should be external
 * @param partitionsPerInsert how many partitions one INSERT may write
 * @param mixesInserts whether a statement with several INSERTs into one table is known to lock it
 */
public record ServerTraits(
    boolean purges, boolean wantsExternal, int partitionsPerInsert, boolean mixesInserts) {
  /** Hive's default limit on dynamic partitions per task. It also limits a task's open writers. */
  private static final int USUAL_CAP = 100;

  public static final ServerTraits LOCAL = new ServerTraits(true, true, USUAL_CAP, true);

  /** Returns false if the metastore is the AWS Glue Data Catalog, as it may be on Amazon EMR. */
  public static boolean hasTemporaryTables(HiveSession session) {
    return session
        .setting("hive.metastore.client.factory.class")
        .filter(name -> name.contains(".glue."))
        .isEmpty();
  }

  public static ServerTraits of(HiveSession session) {
    boolean hive4 = !session.version().matches("[0-3]\\..*");
    int cap =
        Stream.of("hive.exec.max.dynamic.partitions", "hive.exec.max.dynamic.partitions.pernode")
            .flatMap(key -> session.setting(key).stream())
            .filter(value -> value.matches("[1-9][0-9]{0,8}"))
            .map(Integer::parseInt)
            .reduce(USUAL_CAP, Math::min);
    return new ServerTraits(hive4, hive4 || session.isOn("hive.strict.managed.tables"), cap, hive4);
  }
}
