package restate.command.init;

import com.google.common.collect.Lists;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.record.FieldNames;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.PartitionKey;
import restate.model.PartitionSpec;
import restate.model.PeriodLength;
import restate.model.TableName;
import restate.rows.infer.FieldWords;
import restate.table.KeyCheck;
import restate.table.KeyInference;
import restate.table.Partitioning;
import restate.table.StoredTable;
import restate.table.TableSurvey;

/** Drafts the configuration for an existing table, which may be another job's. */
record TableInit(Init init, Init.Request request, ConfigurationDraft draft, TableName name) {
  /** Returns the command that is to come next. */
  String write(TableSurvey survey) {
    StoredTable table = survey.description();
    checkFits(table);
    Optional<Partitioning> told = told(table);
    KeyInference keys =
        told.map(own -> new KeyInference(own.keys(), Map.of())).orElseGet(() -> infer(survey));
    Grain grain = told.map(Partitioning::grain).or(request::grain).orElse(Grain.HOUR);
    if (request.grain().orElse(grain) != grain || keys.keys().precision() > grain.digits()) {
      throw mismatch("its partition keys, " + keys.keys().names() + ", have another grain.");
    }
    List<Column> columns = keys.keys().arrange(table.typedColumns(this::mismatch), table.limits());
    String eventTime = eventColumn(columns, table.partitionTime());
    SortedSet<String> found = survey.processTimes();
    List<String> periods = found.stream().filter(one -> one.matches("([0-9]{2}){4,6}")).toList();
    String next = nextStep(table, found.size() > periods.size(), !found.isEmpty());

    draft.comment("From the table as its catalog describes it. Next: " + next);
    writeNames(eventTime, table.partitionTime());
    writeColumns(columns, keys.keys());
    if (!new Partitioning(keys.keys(), grain).isUsual()) {
      writeKeys(keys);
    }
    if (table.owner().isEmpty()) {
      KeyCheck.objection(survey, keys.keys(), eventTime)
          .ifPresent(
              fault ->
                  draft.warn(fault + " restate would file new rows by their event time in UTC."));
    }
    Optional.ofNullable(table.limits().format())
        .ifPresent(format -> draft.set("stored-as", format.name().toLowerCase(Locale.ROOT), ""));
    init.writeTableKeys(grain, table.layout());
    SourceKeys given = request.sourceKeys();
    init.writeSource(
        periods.isEmpty()
            ? given.guessed("period", PeriodLength.HOUR, "the table has no periods")
            : FileNaming.withPeriod(given, FileNaming.lengthOf(periods)));
    return next;
  }

  /** A table with hidden partitions can be counted at any grain, until restate has claimed it. */
  private Optional<Partitioning> told(StoredTable table) {
    return table.layout().hidesPartitions() && table.property(Partitioning.GRAIN).isEmpty()
        ? request.grain().map(Partitioning::usual).or(() -> Partitioning.of(table))
        : Partitioning.of(table);
  }

  private static String nextStep(StoredTable table, boolean hasOtherJobsRows, boolean hasRows) {
    if (hasOtherJobsRows && table.since().isEmpty()) {
      return "restate adopt --since P, where P is the first period that the other job has not loaded";
    }
    return hasRows ? "restate adopt" : Init.LOAD;
  }

  private void checkFits(StoredTable table) {
    Optional<String> objection = table.whyNotWritable();
    if (objection.isPresent()) {
      throw mismatch(objection.get() + ".");
    }
    if (request.layout().orElse(table.layout()) != table.layout()) {
      throw mismatch("its layout is " + table.layout() + ". Leave --layout out.");
    }
  }

  private KeyInference infer(TableSurvey table) {
    try {
      return KeyInference.of(table.description(), table.partitions(), List.of());
    } catch (IllegalArgumentException e) {
      String fault = table.description().keys() + ", and " + e.getMessage();
      throw mismatch("its partition keys are " + Wording.printable(fault) + ".");
    }
  }

  private void writeNames(String eventTime, Optional<String> partitionTime) {
    draft.set("table", name, "");
    if (request.landing().isPresent()) {
      draft.set("landing", request.relative(request.landing().get()), "");
    } else {
      draft.guess("landing", "landing", "--landing was not given");
    }
    if (request.eventTime().isPresent()
        || eventTime.equals(partitionTime.orElse(Init.EVENT_TIME))) {
      draft.set("event-time", eventTime, "");
    } else {
      draft.guess("event-time", eventTime, "the likeliest time of the event itself");
    }
  }

  private void writeColumns(List<Column> columns, PartitionSpec keys) {
    draft.section("columns", "files without a header must have them in this order");
    for (Column column : columns) {
      if (keys.names().contains(column.name())) {
        draft.guess(
            "  " + column.name(),
            column.type(),
            "a partition key; move it to its place in the files");
      } else {
        draft.set("  " + column.name(), column.type(), "");
      }
    }
  }

  private void writeKeys(KeyInference keys) {
    draft.section("partition-by", "time keys spell the event time in UTC");
    for (PartitionKey key : keys.keys().keys()) {
      draft.item(key.toString(), Optional.ofNullable(keys.guesses().get(key.name())));
    }
  }

  /**
   * Returns the column that is asked for, or the one by whose time the table is partitioned, or one
   * named event_time, or else the likeliest time.
   */
  private String eventColumn(List<Column> columns, Optional<String> partitionTime) {
    List<String> names = Lists.transform(columns, Column::name);
    String wanted = request.eventTime().or(() -> partitionTime).orElse(Init.EVENT_TIME);
    int position = new FieldNames(names).columnOf(wanted);
    if (position >= 0) {
      return names.get(position);
    }
    return columns.stream()
        .filter(column -> column.type().isTime() && request.eventTime().isEmpty())
        .min(
            Comparator.comparing((Column column) -> column.type().kind() == ColumnType.Kind.DATE)
                .thenComparing(column -> -FieldWords.rank(List.of(column.name()))))
        .map(Column::name)
        .orElseThrow(() -> Init.noEventTime(request.eventTime(), names, ""));
  }

  private Failure mismatch(String why) {
    return new Failure(ErrorCode.TABLE_MISMATCH, name + " does not fit: " + why);
  }
}
