package restate.commit.replace;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.stream.Stream;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestPipeline;

/** A table with {@code extra-columns: add}. JSON is written with backticks for quotes. */
record NewFieldsSite(TestPipeline site) {
  static final String TIME = "2017-01-11T21:01:43Z";

  /** Declares these columns after the id and the event time, and these further keys of source. */
  @CanIgnoreReturnValue
  NewFieldsSite configure(String columns, String source) {
    site.configure(configuration(columns, source));
    return this;
  }

  static String configuration(String columns, String source) {
    return "columns: {id: string, event_time: timestamp, "
        + columns
        + "}\nsource: {extra-columns: add, "
        + source
        + "}\n";
  }

  void land(int period, String... records) {
    landAs(Event.period(period) + ".json", records);
  }

  /** Each record is its id, and then any further fields after a comma. */
  void landAs(String name, String... records) {
    site.land(
        name,
        Stream.of(records)
            .map(one -> one.replaceFirst("\\w+", "{`event_time`:`" + TIME + "`,`id`:`$0`") + "}\n")
            .collect(joining())
            .replace('`', '"'));
  }

  /** Runs a command that must succeed, and returns the columns that it reports as added. */
  @CanIgnoreReturnValue
  List<String> added(String... command) {
    return addedBy(site.ok(command));
  }

  static List<String> addedBy(CommandResult result) {
    return result
        .json()
        .get("added_columns")
        .valueStream()
        .map(column -> column.get("name").asText() + " " + column.get("type").asText())
        .toList();
  }

  /** Returns the values of these columns, in the order of the ids. */
  List<String> rows(String columns) {
    return site.query("SELECT id, " + columns + " FROM $T ORDER BY id")
        .valueStream()
        .map(
            row ->
                row.valueStream()
                    .map(value -> value.isContainerNode() ? value.toString() : value.asText())
                    .collect(joining(" "))
                    .replace('"', '`'))
        .toList();
  }

  String everything() {
    return site.query("SELECT * FROM $T ORDER BY id").toString();
  }
}
