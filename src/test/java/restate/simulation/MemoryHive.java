package restate.simulation;

import static restate.simulation.SqlText.find;
import static restate.simulation.SqlText.specs;
import static restate.simulation.SqlText.temporaryTable;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.ResultSink;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.Storage;
import restate.table.hive.client.HiveSession;

/**
 * A Hive with one table of ORC files, which understands the statements of both routes and fails on
 * any other. It takes no locks. {@link HiveContract} keeps it honest.
 */
final class MemoryHive {

  private final Storage storage;
  private final String table;
  private final MemoryMetastore metastore;
  private final MemoryPartitions partitions;
  private final MemoryQueries queries;
  private final List<Session> sessions = new ArrayList<>();
  private final Set<String> denied = new HashSet<>();

  /** What a statement does to the table, one partition at a time, so that it can be cut short. */
  record Effect(List<Runnable> parts, long rowsWritten) {
    static final Effect NONE = new Effect(List.of(), 0);
  }

  MemoryHive(Storage storage, TableName table, String folder) {
    this.storage = storage;
    this.table = Quoting.name(table);
    this.metastore = new MemoryMetastore(this.table, open(folder));
    this.partitions = new MemoryPartitions(metastore);
    this.queries = new MemoryQueries(metastore, partitions);
  }

  MemoryPartitions partitions() {
    return partitions;
  }

  MemoryMetastore metastore() {
    return metastore;
  }

  /** Refuses the statements that start with this word from now on. */
  void deny(String verb) {
    denied.add(verb);
  }

  Session connect() {
    Session session = new Session();
    sessions.add(session);
    return session;
  }

  /** One connection, with its temporary tables. */
  final class Session implements HiveSession {
    private final Map<String, Location> temporary = new HashMap<>();
    private boolean open = true;

    @Override
    public long execute(String sql) {
      Effect effect = compile(sql);
      effect.parts().forEach(Runnable::run);
      return effect.rowsWritten();
    }

    /** Reads whatever the statement reads, and returns its writes without doing them. */
    Effect compile(String sql) {
      checkOpen();
      if (denied.stream().anyMatch(sql::startsWith)) {
        throw serverError("FAILED: HiveAccessControlException Permission denied", 40_000);
      }
      if (sql.startsWith("EXPLAIN ")) {
        return Effect.NONE;
      }
      if (sql.startsWith("CREATE TEMPORARY EXTERNAL TABLE")) {
        Location staged = open(find("LOCATION '(.*)'", sql));
        staged.makeFolder();
        temporary.put(temporaryTable(sql), staged);
        return Effect.NONE;
      }
      if (sql.startsWith("DROP TABLE IF EXISTS")) {
        temporary.remove(temporaryTable(sql));
        return Effect.NONE;
      }
      if (sql.startsWith("CREATE EXTERNAL TABLE " + table)) {
        return new Effect(List.of(() -> metastore.create(sql)), 0);
      }
      if (sql.startsWith("INSERT OVERWRITE TABLE " + table)) {
        return insert(sql, staged(sql));
      }
      if (sql.startsWith("ALTER TABLE " + table)) {
        return alter(sql);
      }

      if (sql.startsWith("ANALYZE TABLE " + table)) {
        return new Effect(List.of(() -> partitions.analyze(matching(sql))), 0);
      }
      throw unknown(sql);
    }

    @Override
    public List<List<String>> rows(String sql) {
      checkOpen();
      if (sql.startsWith("SET ")) {
        return List.of(List.of(sql.substring("SET ".length()) + " is undefined"));
      }
      if (sql.startsWith("DESCRIBE FORMATTED ")) {
        return metastore.describe(sql);
      }
      if (sql.startsWith("SHOW PARTITIONS " + table)) {
        return partitions.folders().keySet().stream()
            .filter(matching(sql))
            .map(partition -> List.of(metastore.nameOf(partition)))
            .toList();
      }
      if (sql.startsWith("SHOW TABLE EXTENDED")) {
        List<FileEntry> files =
            Folders.tree(temporary.get(temporaryTable(sql))).stream()
                .filter(entry -> !entry.isFolder())
                .toList();
        return List.of(
            List.of("totalNumberFiles:" + files.size()),
            List.of("totalFileSize:" + files.stream().mapToLong(FileEntry::size).sum()));
      }
      if (sql.startsWith("EXPLAIN ")) {
        return Lists.transform(partitions.plan(queries.scope(sql)), List::of);
      }
      if (sql.startsWith("SHOW TABLES")) {
        return List.of();
      }
      if (sql.startsWith("SELECT count(file_number)")) {
        return List.of(List.of("" + staged(sql).size()));
      }
      if (sql.contains("count(restate_hash)")) {
        return queries.countErased(sql, Lists.transform(staged(sql), row -> row.get(0)));
      }
      if (sql.lines().findFirst().orElseThrow().endsWith(", count(*)")) {
        return queries.count(sql);
      }
      throw unknown(sql);
    }

    @Override
    public void stream(String sql, ResultSink sink) {
      checkOpen();
      queries.select(sql, sink);
    }

    @Override
    public String version() {
      return "4.0.1";
    }

    @Override
    public List<String> declined() {
      return List.of();
    }

    @Override
    public Duration timeout() {
      return Duration.ofHours(1);
    }

    @Override
    public String instance() {
      return "memory";
    }

    @Override
    public byte[] handle() {
      return Ints.toByteArray(sessions.indexOf(this));
    }

    @Override
    public boolean endSession(byte[] handle) {
      checkOpen();
      sessions.get(Ints.fromByteArray(handle)).close();
      return true;
    }

    @Override
    public void close() {
      open = false;
    }

    boolean isOpen() {
      return open;
    }

    private void checkOpen() {
      if (!open) {
        throw new Failure(ErrorCode.OUTCOME_UNKNOWN, "The session has been ended.");
      }
    }

    /** Reads a temporary table. Like Hive, it takes a folder that is gone for one without rows. */
    private List<List<String>> staged(String sql) {
      return OrcText.readAll(temporary.get(temporaryTable(sql)));
    }
  }

  /** Hive replaces the files of all partitions first, and tells the metastore afterwards. */
  private Effect insert(String sql, List<List<String>> staged) {
    SortedMap<Partition, List<List<String>>> written = new TreeMap<>();
    staged.stream()
        .filter(row -> isChosen(sql, row))
        .forEach(
            row ->
                written
                    .computeIfAbsent(partitionOf(row), any -> new ArrayList<>())
                    .add(row.subList(0, metastore.columns().size())));
    List<Runnable> parts = new ArrayList<>();
    written.forEach(
        (partition, rows) -> {
          parts.add(() -> partitions.clear(partition));
          parts.add(() -> partitions.write(partition, rows));
        });
    for (Partition partition : written.keySet()) {
      parts.add(
          () -> {
            partitions.add(partition);
            partitions.analyze(partition::equals);
          });
    }
    return new Effect(parts, written.values().stream().mapToLong(List::size).sum());
  }

  /** A staged row ends in its event key, its period and the number of its file. */
  private static boolean isChosen(String sql, List<String> row) {
    long number = Long.parseLong(Iterables.getLast(row));
    MatchResult files =
        SqlText.all("file_number BETWEEN (\\d+) AND (\\d+)", sql).stream()
            .findFirst()
            .orElseThrow(() -> unknown(sql));
    return Long.parseLong(files.group(1)) <= number && number <= Long.parseLong(files.group(2));
  }

  private Partition partitionOf(List<String> staged) {
    int eventKey = staged.size() - 3;
    String time = staged.get(eventKey);
    String period = staged.get(eventKey + 1);
    if (!metastore.keys().contains("dt")) {
      return new Partition(new EventHour(time).keys(), period);
    }
    List<String> values = new ArrayList<>(staged.subList(metastore.columns().size(), eventKey));
    values.add(0, String.join("-", new EventHour(time.substring(0, Grain.DAY.digits())).keys()));
    return new Partition(values, period);
  }

  private Effect alter(String sql) {
    if (sql.contains("SET TBLPROPERTIES")) {
      return new Effect(List.of(() -> metastore.setProperties(sql)), 0);
    }
    List<Runnable> parts = new ArrayList<>();
    for (Map<String, String> spec : specs(sql)) {
      if (sql.contains("DROP IF EXISTS")) {
        parts.add(() -> partitions.drop(matching(spec)));
      } else if (sql.contains("ADD IF NOT EXISTS")) {
        parts.add(() -> partitions.add(metastore.partition(spec)));
      } else {
        Location folder = open(find("SET LOCATION '(.*)'", sql));
        parts.add(() -> partitions.move(metastore.partition(spec), folder));
      }
    }
    if (parts.isEmpty()) {
      throw unknown(sql);
    }
    return new Effect(parts, 0);
  }

  /** Matches the partitions of a statement's only PARTITION clause, or all if it has none. */
  private Predicate<Partition> matching(String sql) {
    return matching(Iterables.getOnlyElement(specs(sql), Map.of()));
  }

  private Predicate<Partition> matching(Map<String, String> spec) {
    return partition -> metastore.keysOf(partition).entrySet().containsAll(spec.entrySet());
  }

  private Location open(String uri) {
    return storage.open(Address.ofUri(uri));
  }

  private static AssertionError unknown(String sql) {
    return new AssertionError("The in-memory Hive does not know this statement:\n" + sql);
  }

  static Failure serverError(String message, int code) {
    return new Failure(ErrorCode.HIVE_FAILED, message, new SQLException(message, "42000", code));
  }
}
