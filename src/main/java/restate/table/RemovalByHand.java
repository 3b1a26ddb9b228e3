package restate.table;

import restate.error.Wording;
import restate.model.TableName;

/** Words how an operator takes rows out of the table that restate cannot read or reach. */
public final class RemovalByHand {
  private RemovalByHand() {}

  /** Returns the commands that take a period's rows out, and then load its files again. */
  public static String thenReprocess(EventTable table, String period) {
    TableName name = table.definition().settings().name();
    String chosen = "process_time = '" + period + "'";
    String reprocess = "restate reprocess --process-time " + period;
    String delete = "DELETE FROM " + name + " WHERE " + chosen;
    if (table.definition().settings().isIceberg()) {
      return "in Spark or Trino run \"" + delete + "\", and then: " + reprocess;
    }
    if (table.definition().schema().layout().hasOwnFiles()) {
      return "move the files at fault out of "
          + Wording.printable(table.definition().location().orElse("the table's folder"))
          + ", and then: "
          + reprocess
          + " && restate verify. To list the period's files: "
          + query("SELECT DISTINCT INPUT__FILE__NAME FROM " + name + " WHERE " + chosen);
    }
    String removal =
        table.isPartitionedByPeriod()
            ? "ALTER TABLE " + name + " DROP PARTITION (" + chosen + ")"
            : delete;
    return query(removal) + " && " + reprocess;
  }

  private static String query(String sql) {
    return "restate query \"" + sql + '"';
  }
}
