package restate.table.hive.load;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import restate.datafile.staging.StagingFiles;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.hive.sql.StagingTable;
import restate.table.hive.sql.TableSql;

/** The statement that moves a range of staged files into the table. */
record StagedInsertSql(TableSql table, StagingTable staging) {
  private static final int DAY_KEYS = PartitionKeys.ofEventTime(Grain.DAY).size();

  /** Each of these days gets an INSERT of its own within the statement, which is faster. */
  String insert(StagingFiles.Range files, List<EventHour> days) {
    if (days.isEmpty()) {
      return table.insert(staging, files.first(), files.last());
    }
    return template("load/insert-by-day", files)
        .with("days", days.stream().map(day -> insertDay(files, day)).collect(joining("\n")))
        .with("key_values", table.keyValues("event_key"))
        .with("day_keys", Quoting.list(Lists.transform(days, EventHour::digits)))
        .render();
  }

  private String insertDay(StagingFiles.Range files, EventHour day) {
    List<String> keys = new ArrayList<>(PartitionKeys.of(table.shape().grain()));
    for (int key = 0; key < DAY_KEYS; key++) {
      keys.set(key, keys.get(key) + "=" + Quoting.literal(day.keys().get(key)));
    }
    return template("load/insert-day", files)
        .with("keys", String.join(", ", keys))
        .with("key_values", table.shape().grain() == Grain.HOUR ? "substr(event_key, 9, 2), " : "")
        .with("day_key", Quoting.literal(day.digits()))
        .render();
  }

  private Template template(String name, StagingFiles.Range files) {
    return table
        .template(name)
        .with("staging", Quoting.name(staging.name()))
        .with("values", String.join(", ", staging.values()))
        .with("chosen", TableSql.inFiles(files.first(), files.last()));
  }
}
