package restate.simulation;

import static restate.simulation.SqlText.find;
import static restate.simulation.SqlText.literals;
import static restate.simulation.SqlText.matching;
import static restate.simulation.SqlText.specs;
import static restate.simulation.SqlText.temporaryTable;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.primitives.Ints;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.PeriodHour;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.ResultSink;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.Storage;
import restate.table.hive.client.HiveSession;

/**
 * A Hive with one partitioned table, which understands the statements of both routes and fails on
 * any other. It takes no locks. A row is known by its first column. {@link HiveContract} keeps it
 * honest.
 */
final class MemoryHive {

  private final Storage storage;
  private final String table;
  private final Location folder;
  private final MemoryPartitions partitions = new MemoryPartitions();
  private final MemoryMetastore metastore;
  private final List<Session> sessions = new ArrayList<>();

  /** What a statement does to the table, one partition at a time, so that it can be cut short. */
  record Effect(List<Runnable> parts, long rowsWritten) {
    static final Effect NONE = new Effect(List.of(), 0);
  }

  MemoryHive(Storage storage, TableName table, String folder) {
    this.storage = storage;
    this.table = Quoting.name(table);
    this.folder = open(folder);
    this.metastore = new MemoryMetastore(this.table, this.folder);
  }

  SortedMap<PeriodHour, List<String>> partitions() {
    return partitions.rows();
  }

  Map<String, String> properties() {
    return metastore.properties();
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
        return insert(sql);
      }
      if (sql.startsWith("ALTER TABLE " + table)) {
        return alter(sql);
      }
      if (sql.startsWith("LOAD DATA INPATH")) {
        return load(sql);
      }
      if (sql.startsWith("ANALYZE TABLE " + table)) {
        return new Effect(
            List.of(() -> partitions.analyze(matching(specs(sql).get(0).group(1)))), 0);
      }
      throw new AssertionError("The in-memory Hive does not know this statement:\n" + sql);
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
        return select(literals(sql)).keySet().stream()
            .map(partition -> List.of(MemoryPartitions.name(partition)))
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
        return Lists.transform(partitions.plan(select(literals(sql)).keySet()), List::of);
      }
      if (sql.startsWith("SELECT event_number")) {
        return kept(
                select(literals(find("WHERE (.*)", sql).replaceFirst(" AND concat.*", ""))), sql)
            .entrySet()
            .stream()
            .filter(entry -> !entry.getValue().isEmpty())
            .map(
                entry ->
                    List.of(
                        "1" + entry.getKey().eventKey(),
                        "1" + entry.getKey().period(),
                        "" + entry.getValue().size()))
            .toList();
      }
      if (sql.startsWith("SHOW TABLES")) {
        return List.of();
      }
      return countErased(sql);
    }

    @Override
    public void stream(String sql, ResultSink sink) {
      checkOpen();
      List<String> periods = literals(find("WHERE (.*)", sql).replaceFirst(" AND concat.*", ""));
      kept(select(periods), sql)
          .forEach(
              (partition, ids) -> ids.forEach(id -> sink.row(partitions.select(partition, id))));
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

    /** Answers an erasure's queries, which count its staged hashes and the rows that have one. */
    private List<List<String>> countErased(String sql) {
      List<String> hashes =
          readStaging(sql, Range.all()).values().stream().flatMap(List::stream).toList();
      return sql.startsWith("SELECT count(")
          ? List.of(List.of("" + hashes.size()))
          : MemoryQueries.countErased(
              partitions(), find("sha2\\(concat\\('(.*?)', CAST\\(`id`", sql), hashes);
    }

    private Effect insert(String sql) {
      SortedMap<PeriodHour, List<String>> staged =
          readStaging(
              sql,
              Range.closed(
                  Long.parseLong(find("BETWEEN (\\d+)", sql)),
                  Long.parseLong(find("AND (\\d+)", sql))));
      return new Effect(
          staged.entrySet().stream()
              .<Runnable>map(entry -> () -> partitions.overwrite(entry.getKey(), entry.getValue()))
              .toList(),
          staged.values().stream().mapToLong(List::size).sum());
    }

    /** Applies a query's retention cut-off, if it has one. */
    private Map<PeriodHour, List<String>> kept(Map<PeriodHour, List<String>> rows, String sql) {
      String cutoff =
          sql.contains("event_hour) >= '") ? find("event_hour\\) >= '(\\d+)'", sql) : "";
      return Maps.filterKeys(rows, partition -> partition.eventKey().compareTo(cutoff) >= 0);
    }

    /** Like Hive, it takes a folder that is gone for a table without rows. */
    private SortedMap<PeriodHour, List<String>> readStaging(String sql, Range<Long> fileNumbers) {
      SortedMap<PeriodHour, List<String>> staged = new TreeMap<>();
      for (FileEntry file : temporary.get(temporaryTable(sql)).list()) {
        partitions.reader().read(file.location(), fileNumbers, staged);
      }
      return staged;
    }
  }

  private Effect alter(String sql) {
    if (sql.contains("SET TBLPROPERTIES")) {
      return new Effect(List.of(() -> metastore.setProperties(sql)), 0);
    }
    List<Runnable> parts = new ArrayList<>();
    for (MatchResult spec : specs(sql)) {
      if (sql.contains("DROP IF EXISTS")) {
        parts.add(() -> partitions.drop(matching(spec.group(1))));
      } else if (sql.contains("ADD IF NOT EXISTS")) {
        parts.add(() -> partitions.add(new PeriodHour(literals(spec.group(1)))));
      } else {
        parts.add(
            () -> partitions.attach(new PeriodHour(literals(spec.group(1))), open(spec.group(2))));
      }
    }
    return new Effect(parts, 0);
  }

  private Effect load(String sql) {
    Location source = open(find("INPATH '(.*?)'", sql));
    PeriodHour partition = new PeriodHour(literals(specs(sql).get(0).group(1)));
    MemoryPartitions.filesToLoad(source);
    Location usual = folder.child(MemoryPartitions.name(partition));
    // Hive deletes the old files before it moves the new ones in.
    return new Effect(
        List.of(
            () -> partitions.overwrite(partition, List.of()),
            () -> partitions.load(partition, source, usual)),
        0);
  }

  private Location open(String uri) {
    return storage.open(Address.ofUri(uri));
  }

  /** Returns the partitions of these periods, or all if none is named. */
  private Map<PeriodHour, List<String>> select(List<String> periods) {
    return Maps.filterKeys(
        partitions(), partition -> periods.isEmpty() || periods.contains(partition.period()));
  }

  static Failure serverError(String message, int code) {
    return new Failure(ErrorCode.HIVE_FAILED, message, new SQLException(message, "42000", code));
  }
}
