package restate.table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import restate.model.ErasedValues;
import restate.model.Partition;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;

/**
 * The event table's database, in which features that have a {@link SqlEngine} keep their tables.
 */
public interface SqlDatabase {
  /**
   * The hashes of some values in a temporary table, by which the server finds rows that have one.
   */
  interface ValueHashes extends AutoCloseable {
    /** How many of a partition's rows have one of the values, and how many rows it has. */
    record Count(long erased, long rows) {}

    /** Returns a join, after which {@code restate_hash} is null unless the column has a value. */
    String join(String column);

    /** Counts a table's rows by a key, for those values of the key that have any such row. */
    SortedMap<String, Count> count(TableName table, String column, String key);

    @Override
    void close();
  }

  /** Returns the database's folder, or empty if there is no such database. */
  Optional<String> location();

  void createIfMissing();

  List<String> tables();

  /** Lists a table's partitions. The spec is empty, or a PARTITION clause that limits them. */
  List<Partition> partitions(TableName table, String spec);

  int partitionsPerInsert();

  /** Fills {@code external} and {@code properties}, so that the new table owns its files. */
  Template creating(Template statement, Map<String, String> properties);

  /** Moves a new table to a folder of its own, if a renamed table has kept the usual one. */
  void separateFolder(TableName table);

  ValueHashes stage(ErasedValues values);

  static String dropStatement(TableName table) {
    return Template.named("hive/drop-table").with("table", Quoting.name(table)).render();
  }
}
