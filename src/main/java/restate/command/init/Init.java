package restate.command.init;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.config.Address;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.TableName;
import restate.storage.Storage;
import restate.table.TableCatalog;

/** Writes a commented configuration. It never overwrites one. */
public final class Init {
  static final String EVENT_TIME = "event_time";
  static final String LOAD = "restate load";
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
   * What the flags of {@code init} itself say.
   *
   * @param source keys under {@code source} that are given, and so are not inferred
   * @param catalog keys under {@code iceberg.catalog}
   */
  public record Choices(
      Optional<Grain> grain,
      Optional<LayoutName> layout,
      Map<String, String> source,
      Map<String, String> catalog,
      boolean dryRun) {}

  /**
   * What the command line says.
   *
   * @param url to be written down: one that was given as a flag and has no secret
   */
  public record Request(
      Path file,
      Optional<TableName> table,
      Optional<String> eventTime,
      Optional<Address> landing,
      Optional<Address> state,
      Optional<String> url,
      Choices choices) {
    Optional<Grain> grain() {
      return choices.grain();
    }

    Optional<LayoutName> layout() {
      return choices.layout();
    }

    SourceKeys sourceKeys() {
      return SourceKeys.given(choices.source(), requireNonNull(file.getParent()));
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

  /**
   * Writes the configuration for a landing folder or a file in it, or else for a table. The JSON
   * Schema goes beside it.
   */
  public ConfigurationDraft.Result write(Optional<Address> sample, String schema) {
    Path file = request.file();
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new Failure(
          ErrorCode.USAGE,
          file + " exists, and init overwrites nothing. Name another file with --config.");
    }
    sample.ifPresent(path -> new FeedInit(this, request, draft).write(storage, path));
    String next = sample.isPresent() ? LOAD : draftFromTable();
    return draft.save(file, schema, request.choices().dryRun(), next);
  }

  /** Returns the next step. */
  private String draftFromTable() {
    if (request.table().isEmpty()) {
      throw new Failure(
          ErrorCode.USAGE,
          "Name a landing folder or a sample file, or an existing table with --table.");
    }
    TableName name = request.table().get();
    Failure absent =
        new Failure(
            ErrorCode.CONFIG,
            "There is no table "
                + name
                + ". To describe a new one, name a sample file.\nFor one in an Iceberg catalog, name that, as in: --catalog type=rest --catalog uri=URL");
    TableInit drafter = new TableInit(this, request, draft, name);
    return catalog.survey(name, drafter::write).orElseThrow(() -> absent);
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

  void writeTableKeys(Grain grain, LayoutName layout) {
    draft.set("grain", grain, "hour or day; it cannot change after the first load");
    if (layout.isPartitionedByPeriod()) {
      writeRoute();
    } else if (layout == LayoutName.ICEBERG) {
      draft.set("layout", layout, "each batch is one snapshot");
      writeCatalog();
    } else {
      draft.set("layout", layout, "process_time is a column, and no partition key");
    }
    if (request.state().isPresent()) {
      draft.set("state", request.relative(request.state().get()), "");
    } else if (layout != LayoutName.ICEBERG && catalog.server().isPresent()) {
      draft.guess("state", "state", "the ledger needs a lasting place that Hive can read");
    } else if (!request.choices().catalog().isEmpty()) {
      draft.guess("state", "state", "the ledger and the archive need a lasting place");
    }
    if (request.url().isPresent()) {
      draft.section("hive", "");
      draft.set("  url", request.url().get(), "");
    }
  }

  private void writeCatalog() {
    Map<String, String> keys = request.choices().catalog();
    if (keys.isEmpty()) {
      draft.offer(
          "iceberg: {catalog: {type: rest, uri: \"https://catalog.example.com\"}}",
          "by default, a SQLite file in .restate/iceberg");
      return;
    }
    draft.section("iceberg", "");
    draft.setYaml("  catalog", ConfigurationDraft.mapping(keys), "", false);
  }

  private void writeRoute() {
    Optional<String> obstacle = catalog.whyNotDirect(request.table().orElse(USUAL_TABLE), storage);
    if (obstacle.isPresent()) {
      String why = obstacle.get().replaceFirst("(?s)\\. .*", "; see restate doctor");
      draft.offer("route: direct", "is faster, but " + why);
    } else {
      draft.set("route", "direct", "the fastest; a text table needs staged");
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
