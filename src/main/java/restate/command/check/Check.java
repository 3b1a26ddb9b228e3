package restate.command.check;

import static java.util.stream.Collectors.toCollection;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.config.Address;
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.datafile.staging.StagingFiles;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.SettingsCheck;
import restate.extension.TableContext;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.ledger.Ledger;
import restate.ledger.PresentSettings;
import restate.model.AddedColumns;
import restate.model.Column;
import restate.model.EventHour;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.UniqueKey;
import restate.read.unique.FileKeys;
import restate.rows.ReadResult;
import restate.rows.RowReader;
import restate.rows.convert.IsoTimes;
import restate.rows.infer.FieldSurvey;
import restate.rows.infer.NewFields;
import restate.storage.Json;
import restate.table.PlannedKeys;

/** Reads files exactly as a load would, and loads nothing. */
public final class Check implements RowSink {
  private static final int REJECTS_LISTED = 20;
  private static final int ROWS_LISTED = 3;
  private static final int LONGEST_LISTED_VALUE = 10_000;
  private static final String NO_PERIOD =
      "its name gives no process time, so it is not loaded; see source.file-pattern and source.ignore";

  /** Reading stops after this many rejects if they already exceed the limit, to answer sooner. */
  private static final int REJECTS_COUNTED = 1_000;

  private final String name;
  private final RowShape shape;
  private final Optional<PlannedKeys> keys;
  private final SourceSettings source;
  private final Optional<UniqueKey> unique;
  private final Optional<Consumer<Map<String, @Nullable Object>>> printer;
  private final Map<Long, Hour> hours = new HashMap<>();
  private final Set<String> eventKeys = new HashSet<>();
  private final List<Reject> rejects = new ArrayList<>();
  private final List<Map<String, @Nullable Object>> firstRows = new ArrayList<>();
  private long rows;
  private long rejected;
  private long dropped;

  /** An event hour, and its rows so far. */
  private static final class Hour {
    final EventHour name;
    long rows;

    Hour(EventHour name) {
      this.name = name;
    }
  }

  private Check(
      String name,
      RowShape shape,
      Optional<PlannedKeys> keys,
      TableSettings settings,
      Optional<Consumer<Map<String, @Nullable Object>>> printer) {
    this.name = name;
    this.shape = shape;
    this.keys = keys;
    this.source = settings.source();
    this.unique = settings.shaping().unique();
    this.printer = printer;
  }

  /** Checks the files at these addresses. The printer, if any, gets each row by column name. */
  public static CheckResult files(
      TableContext context,
      List<Address> addresses,
      Optional<Consumer<Map<String, @Nullable Object>>> printer) {
    TableSettings settings = context.settings();
    Ledger ledger = context.ledgers().open();
    new SettingsCheck(context).offline(ledger);
    PresentSettings present = new PresentSettings(settings, ledger);
    present.checkMaskKey();
    ReadSpec readSpec = present.offlineReadSpec().orElse(null);
    if (readSpec == null) {
      throw new Failure(
          ErrorCode.CONFIG,
          "check does not ask the table for the columns, and neither the configuration nor the ledger has them."
              + "\nList them under columns, or have a configuration written: restate init PATH");
    }
    RowShape shape = present.shape(readSpec);
    Optional<PlannedKeys> keys =
        context.catalog().plannedKeys(settings, shape, ledger.binding().isPresent());
    List<CheckedFile> files =
        addresses.stream()
            .flatMap(address -> CheckedFile.at(context.folders(), ledger, address).stream())
            .toList();
    Map<String, String> strays = new HashMap<>();
    if (!files.stream().allMatch(CheckedFile::isRead)) {
      context.landing().scanIfSet(ledger).stream()
          .flatMap(landing -> landing.strays(() -> Optional.of(readSpec)).found().stream())
          .forEach(found -> strays.put(found.stray().file().name(), found.advice()));
    }
    List<CheckResult.FileFindings> findings = new ArrayList<>();
    for (CheckedFile file : files) {
      ReadHints hints = ReadHints.fresh(file.period()).withMaskKey(settings.shaping().maskKey());
      String refusal = file.isRead() ? null : strays.get(file.path());
      AddedColumns added = AddedColumns.NONE;
      try {
        if (file.isRead() && readSpec.read().addsColumns()) {
          NewFields found = new NewFields(readSpec, shape);
          FieldSurvey.read(InputFile.of(file.path(), file.entry(), hints), found);
          added = found.columns(ledger.settings().addedColumns(), 0);
        }
      } catch (Refusal e) {
        refusal = e.getMessage();
      }
      ReadSpec own =
          added.all().isEmpty() ? readSpec : present.offlineReadSpec(added).orElseThrow();
      RowShape wide = present.shape(own);
      Check check =
          new Check(
              file.path(),
              wide,
              added.all().isEmpty()
                  ? keys
                  : context.catalog().plannedKeys(settings, wide, ledger.binding().isPresent()),
              settings,
              printer);
      findings.add(check.read(file, refusal, hints, own, added, warnings(file, ledger)));
    }
    return new CheckResult(findings);
  }

  private static List<String> warnings(CheckedFile file, Ledger ledger) {
    if (!file.isRead()) {
      return List.of(NO_PERIOD);
    }
    return file.period().stream()
        .filter(period -> !ledger.isOwn(period.digits()))
        .map(period -> "its period is another job's, so it is not loaded")
        .toList();
  }

  private CheckResult.FileFindings read(
      CheckedFile checked,
      @Nullable String earlierRefusal,
      ReadHints hints,
      ReadSpec readSpec,
      AddedColumns added,
      List<String> warnings) {
    InputFile file = InputFile.of(name, checked.entry(), hints);
    ReadResult result = null;
    FileKeys.LeftOut leftOut = FileKeys.LeftOut.NOTHING;
    String refusal = earlierRefusal;
    try {
      result =
          checked.isRead() && refusal == null ? RowReader.read(file, readSpec, shape, this) : null;
      if (rejected > source.maxRejects().allowed(rows + rejected + dropped)) {
        throw tooMany("");
      }
      if (rows > 0 && unique.isPresent()) {
        leftOut = new FileKeys(unique.get(), shape).leftOutOf(file, readSpec);
      }
    } catch (Refusal e) {
      refusal = e.getMessage();
    }
    SortedMap<EventHour, Long> eventHours = new TreeMap<>();
    hours.values().forEach(hour -> eventHours.put(hour.name, hour.rows));

    return new CheckResult.FileFindings(
        checked.label(),
        checked.period().orElse(null),
        result == null ? null : result.format(),
        rows,
        rejected,
        dropped,
        leftOut.duplicates(),
        leftOut.differing(),
        leftOut.deletes(),
        eventHours,
        eventKeys.stream()
            .map(key -> keys.orElseThrow().path().apply(key))
            .collect(toCollection(TreeSet::new)),
        firstRows,
        rejects,
        result == null ? List.of() : result.absent(),
        added.all(),
        warnings,
        refusal);
  }

  @Override
  public void rows(RowBatch batch) {
    boolean hasColumnKeys = keys.filter(planned -> !planned.keys().columns().isEmpty()).isPresent();
    Function<Long, Hour> newHour = index -> new Hour(shape.grain().hourAt(index));
    for (int row = 0; row < batch.size(); row++) {
      Hour hour = hours.computeIfAbsent(batch.hourIndex(row, shape.grain()), newHour);
      rows++;
      if (hour.rows++ == 0) {
        checkSpread(batch, row);
      }
      if (rows <= ROWS_LISTED || printer.isPresent()) {
        show(batch.row(row).values());
      }
      if (hasColumnKeys || (hour.rows == 1 && keys.isPresent())) {
        countPartition(keys.orElseThrow().keys().eventKey(hour.name, batch, row));
      }
    }
  }

  private void checkSpread(RowBatch batch, int row) {
    if (hours.size() > source.maxEventHours()) {
      throw new Refusal(
          Wording.printable(name)
              + ", line "
              + batch.line(row)
              + ": "
              + batch.eventTime(row)
              + " is in one more event "
              + shape.grain()
              + " than the "
              + Wording.number(source.maxEventHours())
              + " that source.max-event-hours allows.");
    }
  }

  private void show(@Nullable Object[] values) {
    if (rows <= ROWS_LISTED && Stream.of(values).noneMatch(Check::isLarge)) {
      firstRows.add(named(values));
    }
    printer.ifPresent(print -> print.accept(named(values)));
  }

  private void countPartition(String eventKey) {
    eventKeys.add(eventKey);
    if (eventKeys.size() > StagingFiles.MOST_PARTITIONS
        && !keys.orElseThrow().keys().columns().isEmpty()) {
      throw new Refusal(
          Wording.printable(name)
              + " would make more than "
              + Wording.count(StagingFiles.MOST_PARTITIONS, "partition")
              + ". Give partition-by keys that have fewer values.");
    }
  }

  @Override
  public void reject(Reject reject) {
    if (rejected++ < REJECTS_LISTED) {
      rejects.add(reject);
    }
    if (rejected > REJECTS_COUNTED
        && !source.maxRejects().isShare()
        && rejected > source.maxRejects().allowed(0)) {
      throw tooMany("at least ");
    }
  }

  @Override
  public void dropped() {
    dropped++;
  }

  private Map<String, @Nullable Object> named(@Nullable Object[] values) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      Column column = shape.columns().get(i);
      boolean spelled = column.type().isTime() && values[i] instanceof String;
      row.put(
          column.name(),
          spelled ? IsoTimes.fromHive(String.valueOf(values[i])).orElseThrow() : values[i]);
    }
    return row;
  }

  /** The report holds the first rows of every file, so it leaves out those that are huge. */
  private static boolean isLarge(@Nullable Object value) {
    return value != null && Json.text(value).length() > LONGEST_LISTED_VALUE;
  }

  private Refusal tooMany(String qualifier) {
    return new Refusal(
        rejects.get(0)
            + "\n"
            + Wording.printable(name)
            + " has "
            + qualifier
            + Wording.count(rejected, "bad row")
            + "; source.max-rejects is "
            + source.maxRejects()
            + ".");
  }
}
