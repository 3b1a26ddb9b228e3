package restate.command.init;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import restate.config.Address;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.hive.Catalog;
import restate.hive.Connector;
import restate.hive.HiveSession;
import restate.hive.TableDescription;
import restate.input.FieldNames;
import restate.input.values.TypeInference;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.model.PeriodLength;
import restate.model.RowShape;
import restate.model.TableName;
import restate.storage.FileEntry;
import restate.storage.Storage;
import restate.table.TableQueries;
import restate.table.TableRowCounts;
import restate.table.TableSql;
import restate.table.layout.Layout;

/** Writes a commented configuration. It never overwrites one. */
public final class Init {
  private static final String EVENT_TIME = "event_time";

  private final Request request;
  private final ConfigurationDraft draft = new ConfigurationDraft();

  /**
   * What the command line says.
   *
   * @param url to be written down: one that was given as a flag and has no secret
   */
  public record Request(
      Path file,
      Optional<TableName> table,
      Optional<String> eventTime,
      Optional<Grain> grain,
      Optional<String> encoding,
      Optional<Address> landing,
      Optional<Address> state,
      Optional<String> url,
      boolean dryRun) {}

  private Init(Request request) {
    if (Files.exists(request.file(), LinkOption.NOFOLLOW_LINKS)) {
      throw new Failure(
          ErrorCode.USAGE,
          request.file()
              + " exists, and init overwrites nothing. Name another file with --config.");
    }
    this.request = request;
  }

  public static ConfigurationDraft.Result fromFile(
      Request request, Storage storage, Address address) {
    return new Init(request).fromFile(storage, address);
  }

  public static ConfigurationDraft.Result fromTable(Request request, Connector connector) {
    return new Init(request).fromTable(connector);
  }

  private ConfigurationDraft.Result fromFile(Storage storage, Address address) {
    FileEntry file = storage.existingFile(address);
    List<FileEntry> neighbours =
        file.location().parent().list().stream()
            .filter(
                other ->
                    !other.isFolder()
                        && !other.name().equals(file.name())
                        && shape(other).equals(shape(file)))
            .toList();
    FileSample sample =
        new FileSample(
            file, neighbours, request.eventTime().orElse(EVENT_TIME), request.encoding());
    Map<String, ColumnType> columns =
        new LinkedHashMap<>(Maps.transformValues(sample.fields(), TypeInference::type));
    String field =
        eventField(
            List.copyOf(columns.keySet()),
            Maps.filterValues(sample.fields(), TypeInference::holdsTimes).keySet(),
            sample.isNamed());
    String eventTime =
        sample.isNamed() || request.eventTime().filter(columns::containsKey).isPresent()
            ? field
            : nameOfEventTime();

    draft.comment("From " + file.name() + ": " + sample.describe() + ".");
    request
        .table()
        .ifPresentOrElse(
            table -> draft.set("table", table, ""),
            () -> draft.guess("table", "default.events", "--table was not given"));
    draft.set("landing", relative(request.landing().orElse(address.parent())), "");
    writeEventTime(eventTime, field, sample.isNamed() && request.eventTime().isPresent());
    draft.section(
        "columns",
        sample.isNamed()
            ? "matched to fields by name"
            : "in file order; no header names them, so rename them");
    columns.forEach(
        (name, type) -> {
          Optional<String> doubt = requireNonNull(sample.fields().get(name)).doubt();
          if (name.equals(field) && !type.isTime()) {
            draft.guess(
                "  " + eventTime,
                "timestamp",
                type.isNumber()
                    ? "epoch seconds or milliseconds"
                    : "its form may need source.time-format");
          } else if (doubt.isPresent()) {
            draft.guess("  " + (name.equals(field) ? eventTime : name), type, doubt.get());
          } else {
            draft.set("  " + (name.equals(field) ? eventTime : name), type, "");
          }
        });
    finish(
        request.grain().orElse(Grain.HOUR),
        FileNaming.of(file.name(), neighbours.stream().map(FileEntry::name).toList()),
        false);
    guessSourceKeys(sample);
    return draft.save(request.file(), request.dryRun());
  }

  private void guessSourceKeys(FileSample sample) {
    sample
        .undecodable()
        .filter(any -> request.encoding().isEmpty())
        .ifPresent(
            place ->
                draft.guess("  encoding", "UTF-8", place + " is not UTF-8; see source.encoding"));
    if (sample.hasNamelessField()) {
      draft.guess("  extra-columns", "ignore", "a field has no usable name, so it is not loaded");
    }
  }

  private ConfigurationDraft.Result fromTable(Connector connector) {
    TableName name =
        request
            .table()
            .orElseThrow(
                () ->
                    new Failure(
                        ErrorCode.USAGE, "Name a sample file, or an existing table with --table."));
    Failure absent =
        new Failure(
            ErrorCode.CONFIG,
            "Hive has no table " + name + ". To describe a new one, name a sample file.");
    if (connector.isKnownEmpty()) {
      throw absent;
    }
    try (HiveSession session = connector.connectForQuery()) {
      Catalog catalog = new Catalog(session);
      TableDescription table = catalog.describe(name).orElseThrow(() -> absent);
      Function<String, Failure> mismatch =
          why -> new Failure(ErrorCode.TABLE_MISMATCH, name + " does not fit: " + why);
      Grain grain =
          Layout.grainOf(table)
              .filter(found -> request.grain().orElse(found) == found)
              .orElseThrow(
                  () ->
                      mismatch.apply(
                          "its partition keys must be the strings "
                              + String.join(
                                  ", ", PartitionKeys.of(request.grain().orElse(Grain.HOUR)))
                              + "."));
      List<Column> columns = table.typedColumns(mismatch);
      Map<String, ColumnType> types = new LinkedHashMap<>();
      columns.forEach(column -> types.put(column.name(), column.type()));
      String eventTime =
          eventField(
              List.copyOf(types.keySet()),
              Maps.filterValues(types, ColumnType::isTime).keySet(),
              true);
      RowShape shape = new RowShape(columns, eventTime, grain, table.limits());
      List<String> periods = periods(new TableQueries(session), TableSql.of(name, shape, table));

      draft.comment(
          "From the table as Hive describes it."
              + (periods.isEmpty() ? "" : " To record the rows that it has: restate adopt"));
      draft.set("table", name, "");
      request
          .landing()
          .ifPresentOrElse(
              folder -> draft.set("landing", relative(folder), ""),
              () -> draft.guess("landing", "landing", "--landing was not given"));
      writeEventTime(eventTime, eventTime, request.eventTime().isPresent());
      draft.section("columns", "files without a header must have them in this order");
      types.forEach((column, type) -> draft.set("  " + column, type, ""));
      FileNaming naming =
          periods.isEmpty()
              ? new FileNaming(
                  PeriodLength.HOUR, Optional.empty(), Optional.of("the table has no partitions"))
              : FileNaming.ofDigits(periods);
      finish(grain, naming, connector.server().isPresent());
      return draft.save(request.file(), request.dryRun());
    }
  }

  private static List<String> periods(TableQueries queries, TableSql table) {
    TableRowCounts rowCounts = new TableRowCounts(() -> queries, table, true, Optional.empty());
    return rowCounts.partitions().stream().map(Partition::period).toList();
  }

  /** The field that is asked for; or one named event_time; or the first that holds times. */
  private String eventField(List<String> names, Set<String> holdingTimes, boolean named) {
    int position = new FieldNames(names).columnOf(request.eventTime().orElse(EVENT_TIME));
    if (position >= 0) {
      return names.get(position);
    }
    return holdingTimes.stream()
        .filter(any -> !named || request.eventTime().isEmpty())
        .findFirst()
        .orElseThrow(
            () ->
                new Failure(
                    ErrorCode.USAGE,
                    request
                            .eventTime()
                            .map(name -> "There is no field " + Wording.quoted(name))
                            .orElse("No field holds times")
                        + ". Name the event time with --event-time, as one of: "
                        + Wording.printable(String.join(", ", names))));
  }

  private String nameOfEventTime() {
    return Configuration.flag(
        "--event-time",
        request.eventTime().orElse(EVENT_TIME),
        name -> new Column(name, ColumnType.STRING).name());
  }

  private void writeEventTime(String eventTime, String field, boolean given) {
    if (given || field.equals(EVENT_TIME)) {
      draft.set("event-time", eventTime, "");
    } else {
      draft.guess("event-time", eventTime, "from " + field + ", the first field that holds times");
    }
  }

  private void finish(Grain grain, FileNaming naming, boolean remote) {
    draft.set("grain", grain, "hour or day; it cannot change after the first load");
    if (request.state().isPresent()) {
      draft.set("state", relative(request.state().get()), "");
    } else if (remote || request.url().isPresent()) {
      draft.guess("state", "state", "the ledger needs a lasting place that Hive can read");
    }
    request
        .url()
        .ifPresent(
            url -> {
              draft.section("hive", "");
              draft.set("  url", url, "");
            });
    draft.section("source", "");
    naming
        .doubt()
        .ifPresentOrElse(
            why -> draft.guess("  period", naming.period(), why),
            () -> draft.set("  period", naming.period(), "names are " + naming.period().shape()));
    naming
        .pattern()
        .ifPresent(
            pattern ->
                draft.guess("  file-pattern", pattern, "where the time stands in the file's name"));
    request
        .encoding()
        .ifPresentOrElse(
            name -> draft.set("  encoding", name, "of text without a byte-order mark"),
            () ->
                draft.offer(
                    "  encoding: UTF-8", "of text without a byte-order mark; it is never guessed"));
    draft.offer("  zone: UTC", "of file names, and of times that give none");
    draft.offer("  time-format: auto", "or epoch-seconds, epoch-millis, \"d/M/yyyy H:mm\"");
    draft.offer("  max-rejects: 0", "bad rows per period: a count, or 0.1%");
    draft.offer("  settle: 0s", "how long a file must be unchanged");
  }

  private String relative(Address address) {
    return address
        .below(Address.parse(".", requireNonNull(request.file().getParent())))
        .map(path -> path.isEmpty() ? "." : path)
        .orElseGet(address::toString);
  }

  /** Files of one feed differ in their digits only. */
  private static String shape(FileEntry file) {
    return file.name().replaceAll("[0-9]+", "0");
  }
}
