package restate.table.hive.sql;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.datafile.orc.StagedTypes;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.MissingRight;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.table.SqlDatabase;
import restate.table.hive.client.Catalog;
import restate.table.hive.client.HiveSession;
import restate.table.hive.client.ServerTraits;

/** A temporary table over one attempt's staged files. Its columns are named c0, c1 and so on. */
public record StagingTable(TableName name, List<Column> columns, Location folder) {

  public String create() {
    return template("load/create-staging")
        .with("columns", columnList(columns))
        .with("location", Quoting.literal(folder.uri()))
        .render();
  }

  /** Creates a temporary table, or a lasting one on a server that has no temporary tables. */
  public static void createTemporary(HiveSession session, String statement) {
    session.execute(
        ServerTraits.hasTemporaryTables(session)
            ? statement
            : statement.replaceFirst("^CREATE TEMPORARY ", "CREATE "));
  }

  public void dropQuietly(HiveSession session) {
    try {
      session.execute(SqlDatabase.dropStatement(name));
    } catch (Failure e) {
      LoggerFactory.getLogger(StagingTable.class).debug("It goes with the connection", e);
    }
  }

  /** Makes sure that the server sees the files in the folder that they were moved to. */
  public void checkPlaced(HiveSession session, Location placed) {
    List<FileEntry> files = placed.list();
    TableName beside = new TableName(name.database(), name.table() + "_placed");
    StagingTable probe = new StagingTable(beside, columns, placed);
    String advice =
        "The direct route and layout: files need the table's folder to be the same for restate and the server. On the partitioned layout, pass --route staged.";
    probe.attach(session, files.size(), files.stream().mapToLong(FileEntry::size).sum(), advice);
    probe.dropQuietly(session);
  }

  /** Creates the table, and makes sure that the server sees the files that were written. */
  public void attach(HiveSession session, int files, long bytes) {
    String advice =
        "Set staging to a folder that the server can read at the same address, such as one on HDFS.";
    attach(session, files, bytes, advice);
  }

  private void attach(HiveSession session, int files, long bytes, String advice) {
    List<String> seen;
    try {
      createTemporary(session, create());
      seen = seen(session);
    } catch (Failure e) {
      throw HiveSession.serverError(e).isPresent() ? notVisible(e.getMessage(), advice, e) : e;
    }
    if (!seen.equals(List.of("" + files, "" + bytes))) {
      throw notVisible(
          String.format(
              Locale.ROOT,
              "It sees %s files of %s bytes, where %d of %d bytes were written.",
              seen.get(0),
              seen.get(1),
              files,
              bytes),
          advice,
          null);
    }
  }

  /** Returns true if the server finds this many files and bytes in the table, which must exist. */
  public boolean serverSees(HiveSession session, int files, long bytes) {
    return seen(session).equals(List.of("" + files, "" + bytes));
  }

  private List<String> seen(HiveSession session) {
    Map<String, String> facts =
        new Catalog(session).facts(template("load/inspect-staging").render());
    return List.of(
        facts.getOrDefault("totalNumberFiles", "no"), facts.getOrDefault("totalFileSize", "no"));
  }

  /** Fails unless the server's tasks, which may run on other machines, read this many rows. */
  public void checkTasksRead(HiveSession session, long rows) {
    String advice =
        "Set staging to a folder that every machine of the cluster can read, such as one on HDFS.";
    long found;
    try {
      found = session.number(template("load/count-staging").render());
    } catch (Failure e) {
      throw e.code() == ErrorCode.HIVE_FAILED ? notVisible(e.getMessage(), advice, e) : e;
    }
    if (found < rows) {
      throw notVisible(
          "Its tasks read " + Wording.count(found, "row") + " of " + Wording.number(rows) + ".",
          advice,
          null);
    }
  }

  static String columnList(List<Column> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> "c" + i + " " + StagedTypes.spell(columns.get(i).type()))
        .collect(joining(", "));
  }

  /** Returns the expression that selects each of the table's columns. */
  public List<String> values() {
    return values(columns);
  }

  public static List<String> values(List<Column> columns) {
    List<String> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      ColumnType type = columns.get(i).type();
      values.add(StagedTypes.isStagedAsText(type) ? "CAST(c" + i + " AS " + type + ")" : "c" + i);
    }
    return values;
  }

  private Template template(String template) {
    return Template.named(template)
        .with("staging", Quoting.name(name))
        .with("database", Quoting.name(name.database()))
        .with("name", Quoting.name(name.table()));
  }

  private Failure notVisible(String finding, String advice, @Nullable Throwable cause) {
    return new Failure(
        ErrorCode.STAGING_NOT_VISIBLE,
        "Hive cannot use the staged files in "
            + folder
            + ". "
            + finding
            + "\nNo rows were changed."
            + (cause != null && MissingRight.in(cause).isPresent() ? "" : " " + advice),
        cause);
  }
}
