package restate.command.init;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import restate.config.Address;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.record.FieldNames;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.PeriodLength;
import restate.model.RowShape;
import restate.model.TableName;
import restate.storage.Storage;
import restate.table.StoredTable;
import restate.table.TableCatalog;

/** Writes a commented configuration. It never overwrites one. */
public final class Init {
  static final String EVENT_TIME = "event_time";
  static final TableName USUAL_TABLE = new TableName("default", "events");

  private static final List<List<String>> OFFERS =
      List.of(
          List.of("encoding", "UTF-8", "of text without a byte-order mark; it is never guessed"),
          List.of(
              "zone", "UTC", "of times that give none, and of file names unless name-zone is set"),
          List.of("time-format", "auto", "or epoch-seconds, epoch-millis, \"d/M/yyyy H:mm\""),
          List.of("max-rejects", "0", "bad rows per period: a count, or 0.1%"),
          List.of("settle", "0s", "how long a file must be unchanged"));

  private final Request request;
  private final Storage storage;
  private final TableCatalog catalog;
  private final ConfigurationDraft draft = new ConfigurationDraft();

  /**
   * What the command line says.
   *
   * @param source keys under {@code source} that are given, and so are not inferred
   * @param url to be written down: one that was given as a flag and has no secret
   */
  public record Request(
      Path file,
      Optional<TableName> table,
      Optional<String> eventTime,
      Optional<Grain> grain,
      Map<String, String> source,
      Optional<Address> landing,
      Optional<Address> state,
      Optional<String> url,
      boolean dryRun) {
    SourceKeys sourceKeys() {
      return SourceKeys.given(source, requireNonNull(file.getParent()));
    }

    String nameOfEventTime() {
      return Configuration.flag(
          "--event-time",
          eventTime.orElse(EVENT_TIME),
          name -> new Column(name, ColumnType.STRING).name());
    }

    String relative(Address address) {
      return address
          .below(Address.parse(".", requireNonNull(file.getParent())))
          .map(path -> path.isEmpty() ? "." : path)
          .orElseGet(address::toString);
    }
  }

  public Init(Request request, Storage storage, TableCatalog catalog) {
    this.request = request;
    this.storage = storage;
    this.catalog = catalog;
  }

  /** Writes the configuration for a landing folder or a file in it, or else for Hive's table. */
  public ConfigurationDraft.Result write(Optional<Address> sample) {
    Path file = request.file();
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new Failure(
          ErrorCode.USAGE,
          file + " exists, and init overwrites nothing. Name another file with --config.");
    }
    if (sample.isPresent()) {
      new FeedInit(this, request, draft).write(storage, sample.get());
    } else {
      draftFromTable();
    }
    return draft.save(file, request.dryRun());
  }

  private void draftFromTable() {
    if (request.table().isEmpty()) {
      throw new Failure(
          ErrorCode.USAGE,
          "Name a landing folder or a sample file, or an existing table with --table.");
    }
    TableName name = request.table().get();
    Failure absent =
        new Failure(
            ErrorCode.CONFIG,
            "Hive has no table " + name + ". To describe a new one, name a sample file.");
    StoredTable table = catalog.describe(name).orElseThrow(() -> absent);
    Function<String, Failure> mismatch =
        why -> new Failure(ErrorCode.TABLE_MISMATCH, name + " does not fit: " + why);
    Grain grain = table.grain().orElse(null);
    if (grain == null || request.grain().orElse(grain) != grain) {
      List<String> keys = PartitionKeys.of(request.grain().orElse(Grain.HOUR));
      throw mismatch.apply(
          "its partition keys must be the strings " + String.join(", ", keys) + ".");
    }
    List<Column> columns = table.typedColumns(mismatch);
    String eventTime = eventColumn(columns);
    RowShape shape = new RowShape(columns, eventTime, grain, table.limits());
    List<String> periods = catalog.periodsOf(name, shape);

    draft.comment(
        "From the table as Hive describes it."
            + (periods.isEmpty() ? "" : " To record the rows that it has: restate adopt"));
    draft.set("table", name, "");
    if (request.landing().isPresent()) {
      draft.set("landing", request.relative(request.landing().get()), "");
    } else {
      draft.guess("landing", "landing", "--landing was not given");
    }
    if (request.eventTime().isPresent() || eventTime.equals(EVENT_TIME)) {
      draft.set("event-time", eventTime, "");
    } else {
      draft.guess("event-time", eventTime, "the likeliest time of the event itself");
    }
    draft.section("columns", "files without a header must have them in this order");
    columns.forEach(column -> draft.set("  " + column.name(), column.type(), ""));
    writeTableKeys(grain, catalog.server().isPresent());
    writeSource(withPeriodOf(periods));
  }

  private SourceKeys withPeriodOf(List<String> periods) {
    SourceKeys given = request.sourceKeys();
    return periods.isEmpty()
        ? given.guessed("period", PeriodLength.HOUR, "the table has no partitions")
        : FileNaming.withPeriod(given, FileNaming.lengthOf(periods));
  }

  /** Returns the column that is asked for, or one named event_time, or else the likeliest time. */
  private String eventColumn(List<Column> columns) {
    List<String> names = Lists.transform(columns, Column::name);
    int position = new FieldNames(names).columnOf(request.eventTime().orElse(EVENT_TIME));
    if (position >= 0) {
      return names.get(position);
    }
    return columns.stream()
        .filter(column -> column.type().isTime() && request.eventTime().isEmpty())
        .min(
            Comparator.comparing((Column column) -> column.type().kind() == ColumnType.Kind.DATE)
                .thenComparing(column -> -FieldWords.rank(List.of(column.name()))))
        .map(Column::name)
        .orElseThrow(() -> noEventTime(request.eventTime(), names, ""));
  }

  static Failure noEventTime(Optional<String> asked, List<String> fields, String advice) {
    return new Failure(
        ErrorCode.USAGE,
        asked
                .map(name -> "There is no field " + Wording.quoted(name))
                .orElse("No field holds times")
            + ". Name the event time with --event-time, as one of: "
            + Wording.printable(String.join(", ", fields))
            + advice);
  }

  void writeTableKeys(Grain grain, boolean remote) {
    draft.set("grain", grain, "hour or day; it cannot change after the first load");
    Optional<String> obstacle = catalog.whyNotDirect(request.table().orElse(USUAL_TABLE), storage);
    if (obstacle.isPresent()) {
      String why = obstacle.get().replaceFirst("(?s)\\. .*", "; see restate doctor");
      draft.offer("route: direct", "is faster, but " + why);
    } else {
      draft.set("route", "direct", "the fastest; acid or Parquet tables need staged");
    }
    if (request.state().isPresent()) {
      draft.set("state", request.relative(request.state().get()), "");
    } else if (remote || request.url().isPresent()) {
      draft.guess("state", "state", "the ledger needs a lasting place that Hive can read");
    }
    if (request.url().isPresent()) {
      draft.section("hive", "");
      draft.set("  url", request.url().get(), "");
    }
  }

  /** Writes the chosen keys, and offers as comments those that users most often need next. */
  void writeSource(SourceKeys keys) {
    requireNonNull(keys.parse());
    keys.writeTo(draft);
    for (List<String> offer : OFFERS) {
      if (!keys.has(offer.get(0))) {
        draft.offer("  " + offer.get(0) + ": " + offer.get(1), offer.get(2));
      }
    }
  }
}
