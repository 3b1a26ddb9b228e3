package restate.extension.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.DerivedTable;
import restate.model.Column;
import restate.sql.Template;

/** The table in the serving database, once it is known to have the rollup's columns. */
record ServingTable(ServingDatabase database, List<ExportColumn> columns, int keyWidth) {

  /** Receives a row's values, as its {@link ExportColumn}s spell them. */
  interface RowVisitor {
    void visit(List<@Nullable String> row) throws SQLException, IOException;
  }

  /** Returns empty if the table is missing, and fails if its columns are not the rollup's. */
  static Optional<ServingTable> find(ServingDatabase database, DerivedTable rollup)
      throws SQLException {
    Map<String, StoredColumn> stored =
        new LinkedHashMap<>(
            Maps.uniqueIndex(database.describe(database.settings().table()), StoredColumn::name));
    if (stored.isEmpty()) {
      return Optional.empty();
    }
    List<ExportColumn> columns = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    for (Column column : Iterables.concat(rollup.key(), rollup.values())) {
      StoredColumn found = stored.remove(column.name());
      if (found == null) {
        faults.add("it has no column " + column.name() + " " + type(database, rollup, column));
      } else if (!found.holds(column.type())) {
        faults.add(
            "its column "
                + column.name()
                + " is "
                + found.spelled()
                + ", and the rollup needs "
                + type(database, rollup, column));
      } else {
        columns.add(
            new ExportColumn(
                column, found, database.dialect(), database.settings().truncatesTimes()));
      }
    }
    for (StoredColumn extra : stored.values()) {
      if (!extra.fillsItself()) {
        faults.add("its column " + extra.name() + " is not in the rollup, and has no default");
      }
    }
    if (!faults.isEmpty()) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          "The table does not fit: "
              + Wording.printable(String.join("; ", faults))
              + ".\nAlter the table, or drop it to have it created, and then: restate export sync");
    }
    return Optional.of(new ServingTable(database, columns, rollup.key().size()));
  }

  /** Creates the table. PostgreSQL's gets its key from {@link PostgresKey#add}, which is faster. */
  static ServingTable create(ServingDatabase database, DerivedTable rollup) throws SQLException {
    List<String> parts = new ArrayList<>();
    checkName(database, database.settings().table());
    for (Column column : Iterables.concat(rollup.key(), rollup.values())) {
      checkName(database, column.name());
      parts.add(database.name(column.name()) + " " + type(database, rollup, column));
    }
    if (database.dialect() != SqlDialect.POSTGRESQL) {
      parts.add(keyConstraint(database, rollup.key()));
    }
    database.update(
        template(database, "export/create-table")
            .with("columns", String.join(", ", parts))
            .render());
    return find(database, rollup)
        .orElseThrow(
            () ->
                new Failure(
                    ErrorCode.CONFIG,
                    "The database has created the table under another name. Write export.table as the database spells it."));
  }

  List<ExportColumn> key() {
    return columns.subList(0, keyWidth);
  }

  boolean isEmptyAt(RangeSet<Instant> times) throws SQLException {
    try (PreparedStatement query = select(times)) {
      query.setFetchSize(1);
      query.setMaxRows(1);
      try (ResultSet rows = query.executeQuery()) {
        return !rows.next();
      }
    }
  }

  /** Reads the rows at these times, a few thousand at a time. */
  void read(RangeSet<Instant> times, RowVisitor visitor) throws SQLException, IOException {
    try (PreparedStatement query = select(times);
        ResultSet rows = query.executeQuery()) {
      while (rows.next()) {
        List<@Nullable String> row = new ArrayList<>(columns.size());
        for (ExportColumn column : columns) {
          row.add(column.read(rows, row.size() + 1));
        }
        visitor.visit(row);
      }
    }
  }

  /** Deletes every row at these times, and returns how many there were. */
  @CanIgnoreReturnValue
  long delete(RangeSet<Instant> times) throws SQLException {
    try (PreparedStatement statement = prepare(template("export/delete-times"), times)) {
      return statement.executeUpdate();
    }
  }

  Template template(String name) {
    return template(database, name);
  }

  String names(List<ExportColumn> some) {
    return some.stream().map(column -> database.name(column.name())).collect(joining(", "));
  }

  private PreparedStatement select(RangeSet<Instant> times) throws SQLException {
    return prepare(template("export/read-rows").with("columns", names(columns)), times);
  }

  private PreparedStatement prepare(Template statement, RangeSet<Instant> times)
      throws SQLException {
    ExportColumn time = columns.get(0);
    String name = database.name(time.name());
    Set<Range<Instant>> bounded = times.encloses(Range.all()) ? Set.of() : times.asRanges();
    String condition =
        bounded.isEmpty()
            ? "1 = 1"
            : String.join(
                " OR ",
                Collections.nCopies(bounded.size(), "(" + name + " >= ? AND " + name + " < ?)"));
    return database.prepare(
        statement.with("times", times.isEmpty() ? "1 = 0" : condition).render(),
        bounded.stream()
            .flatMap(range -> Stream.of(range.lowerEndpoint(), range.upperEndpoint()))
            .map(time::parameter)
            .toList());
  }

  private static Template template(ServingDatabase database, String name) {
    return Template.named(name).with("table", database.table(database.settings().table()));
  }

  private static String type(ServingDatabase database, DerivedTable rollup, Column column)
      throws SQLException {
    boolean inKey = rollup.key().contains(column);
    return database.dialect().typeOf(column.type(), inKey, database.connection().getMetaData());
  }

  /** The key's first two columns are the window's bounds, and any others may be null. */
  static String keyConstraint(ServingDatabase database, List<Column> key) throws SQLException {
    String names = key.stream().map(column -> database.name(column.name())).collect(joining(", "));
    DatabaseMetaData metaData = database.connection().getMetaData();
    return database.dialect().keyConstraint(names, key.size() > 2, metaData);
  }

  /** PostgreSQL would cut a long name short without an error. */
  private static void checkName(ServingDatabase database, String name) throws SQLException {
    int longest = database.connection().getMetaData().getMaxColumnNameLength();
    if (longest > 0 && name.getBytes(UTF_8).length > longest) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The name "
              + Wording.quoted(name)
              + " is longer than the database's limit of "
              + longest
              + " bytes. Choose a shorter one.");
    }
  }
}
