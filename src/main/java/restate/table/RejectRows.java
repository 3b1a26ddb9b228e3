package restate.table;

import java.util.List;
import java.util.Optional;
import restate.config.TableSettings;
import restate.ledger.Version;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Reject;
import restate.model.TableName;
import restate.report.RunReport;

/** The rows of {@code <table>_rejects}, which has the rejects of the periods' current versions. */
public final class RejectRows {
  /** The table property that marks such a table as restate's. */
  public static final String MARK = "restate.rejects";

  /** The columns other than {@code process_time}. */
  public static final List<Column> COLUMNS =
      List.of(
          new Column("file", ColumnType.STRING),
          new Column("line", ColumnType.of(ColumnType.Kind.BIGINT)),
          new Column("reason", ColumnType.STRING),
          new Column("raw", ColumnType.STRING));

  private static final String SUFFIX = "_rejects";

  private RejectRows() {}

  /** Returns the name of an event table's table of rejects, unless that would be too long. */
  public static Optional<TableName> tableOf(TableName events) {
    return Optional.of(events.table() + SUFFIX)
        .filter(name -> name.length() <= TableName.LONGEST)
        .map(name -> new TableName(events.database(), name));
  }

  public static Object[] valuesOf(Reject reject) {
    return new Object[] {reject.file(), reject.line(), reject.reason(), reject.raw()};
  }

  /** Returns true if the table is to be created for these versions, should it be missing. */
  public static boolean isWanted(TableSettings settings, List<Version> versions) {
    return settings.source().maxRejects().amount().signum() > 0
        || versions.stream().anyMatch(version -> version.rejected() > 0);
  }

  /** Warns that the table cannot be used, if these versions have rejects. */
  public static void warnUnusable(RunReport report, TableName events, List<Version> versions) {
    if (versions.stream().anyMatch(version -> version.rejected() > 0)) {
      report.warn(
          events
              + SUFFIX
              + " is another's table, or too long a name, so rejects are not put there. See: restate rejects");
    }
  }
}
