package restate.table.hive.core;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import restate.datafile.staging.PeriodWriter;
import restate.error.Failure;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ErasedValues;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.SqlDatabase;
import restate.table.hive.client.HiveSession;

/**
 * The hashes of erased values in a temporary table, with which Hive can find the rows that have
 * one.
 */
public final class ErasedValuesTable implements SqlDatabase.ValueHashes {
  private static final RowShape SHAPE =
      new RowShape(
          List.of(new Column("hash", ColumnType.STRING)),
          "",
          Grain.DAY,
          StorageLimits.of(StorageFormat.ORC));

  private final HiveSession session;
  private final ErasedValues values;
  private final StagingArea area;

  /** Stages the hashes. A dry run does that too, as {@code verify} stages rows. */
  public ErasedValuesTable(HiveTable table, ErasedValues values) {
    this.session = table.session();
    this.values = values;
    this.area = StagingArea.forCheck(table, SHAPE);
    try (PeriodWriter writer = area.files().begin(new PeriodId("1970010100"), 0)) {
      PeriodWriter.Output file = writer.open("19700101");
      values.hashes().forEach(hash -> file.write(new Object[] {hash}));
      writer.finish();
      area.attach();
      // Tasks that found the table empty would find no row to erase.
      area.table().checkTasksRead(session, values.hashes().size());
    } catch (Failure e) {
      area.close();
      throw e;
    }
  }

  @Override
  public String join(String column) {
    String text = "CAST(" + Quoting.name(column) + " AS string)";
    return Template.named("erase/join-erased")
        .with("hashes", Quoting.name(area.table().name()))
        .with("salt", Quoting.literal(values.salt()))
        .with("text", values.ignoresCase() ? lowerCase(text) : text)
        .with("digits", "" + ErasedValues.HASH_DIGITS)
        .render();
  }

  @Override
  public SortedMap<String, Count> count(TableName table, String column, String key) {
    String query =
        Template.named("erase/count-erased")
            .with("table", Quoting.name(table))
            .with("join", join(column))
            .with("key", key)
            .render();
    SortedMap<String, Count> counts = new TreeMap<>();
    for (List<String> row : session.rows(query)) {
      counts.put(row.get(0), new Count(Long.parseLong(row.get(1)), Long.parseLong(row.get(2))));
    }
    return counts;
  }

  @Override
  public void close() {
    area.close();
  }

  /** Hive's {@code lower} follows the server's locale, which may give an I no dot. */
  private static String lowerCase(String text) {
    return "lower(replace(" + text + ", 'I', 'i'))";
  }
}
