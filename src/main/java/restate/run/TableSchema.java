package restate.run;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.config.TableSettings;
import restate.failure.ErrorCode;
import restate.failure.Failure;
import restate.failure.Wording;
import restate.hive.TableDescription;
import restate.schema.Column;
import restate.schema.ColumnType;
import restate.schema.PartitionKeys;
import restate.schema.Recipe;
import restate.schema.RowShape;
import restate.schema.TextLimits;
import restate.time.Grain;

/**
 * The configuration and Hive's description of the table, reconciled.
 *
 * @param recipe how files are read today
 */
record TableSchema(RowShape shape, Recipe recipe) {
  /** For a table that is still to be created. */
  static TableSchema ofNew(TableSettings settings, Optional<Grain> recorded) {
    if (settings.columns().isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Hive has no table "
              + settings.name()
              + ". Check the name, or list its columns in the configuration to have it created.");
    }
    Grain grain = settings.grain().or(() -> recorded).orElse(Grain.HOUR);
    return of(settings, settings.columns(), grain, TextLimits.NONE);
  }

  static TableSchema ofExisting(TableSettings settings, TableDescription table) {
    table
        .whyNotWritable()
        .ifPresent(
            why -> {
              throw mismatch(settings, why + ".\nLoad into a plain table.");
            });
    Grain grain = grain(settings, table);
    List<Column> columns = new ArrayList<>();
    table.columns().forEach((name, type) -> columns.add(column(settings, name, type)));
    if (!settings.columns().isEmpty()) {
      compare(settings, columns);
    }
    return of(settings, columns, grain, table.textLimits());
  }

  private static TableSchema of(
      TableSettings settings, List<Column> columns, Grain grain, TextLimits limits) {
    RowShape shape = new RowShape(columns, settings.eventTime(), grain, limits);
    List<Column> inFileOrder =
        settings.columns().isEmpty()
            ? columns
            : settings.columns().stream().map(c -> columns.get(shape.indexOf(c.name()))).toList();
    return new TableSchema(shape, settings.recipe(inFileOrder));
  }

  private static Grain grain(TableSettings settings, TableDescription table) {
    List<String> keys = List.copyOf(table.keys().keySet());
    List<Grain> allowed = settings.grain().map(List::of).orElse(List.of(Grain.values()));
    return allowed.stream()
        .filter(grain -> PartitionKeys.of(grain).equals(keys))
        .filter(grain -> table.keys().values().stream().allMatch("string"::equals))
        .findFirst()
        .orElseThrow(
            () ->
                mismatch(
                    settings,
                    "its partition keys are "
                        + Wording.printable(table.keys().toString())
                        + ".\nWith grain: "
                        + allowed.get(0)
                        + " they must be the strings "
                        + String.join(", ", PartitionKeys.of(allowed.get(0)))
                        + "."));
  }

  private static Column column(TableSettings settings, String name, String type) {
    try {
      return new Column(name, ColumnType.parse(type));
    } catch (IllegalArgumentException e) {
      throw mismatch(
          settings,
          "restate cannot fill " + Wording.quoted(name + " " + type) + ": " + e.getMessage() + ".");
    }
  }

  private static void compare(TableSettings settings, List<Column> inHive) {
    Map<String, ColumnType> types = new LinkedHashMap<>();
    inHive.forEach(column -> types.put(column.name(), column.type()));
    List<String> faults = new ArrayList<>();
    for (Column wanted : settings.columns()) {
      ColumnType found = types.remove(wanted.name());
      if (found == null) {
        faults.add("Hive has no column " + wanted.name());
      } else if (!found.equals(wanted.type()) && !isSpelledTime(settings, wanted, found)) {
        faults.add(
            wanted.name() + " is " + found + " in Hive and " + wanted.type() + " in columns");
      }
    }
    types.keySet().forEach(name -> faults.add("columns lacks " + name));
    if (!faults.isEmpty()) {
      throw mismatch(
          settings,
          Wording.some(faults) + ".\nMake columns agree with Hive, or leave it out to use Hive's.");
    }
  }

  private static boolean isSpelledTime(TableSettings settings, Column wanted, ColumnType found) {
    return wanted.name().equals(settings.eventTime()) && wanted.type().isTime() && found.isText();
  }

  private static Failure mismatch(TableSettings settings, String why) {
    return new Failure(ErrorCode.TABLE_MISMATCH, settings.name() + " does not fit: " + why);
  }
}
