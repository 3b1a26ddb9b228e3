package restate.simulation;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.table.iceberg.catalog.StorageFileIO;

/** Looks at every state that an Iceberg table and its table of rejects are ever in. */
final class IcebergChecks {
  static final String NEEDED = "A snapshot needs a file that is gone";

  private static final String EVENTS = "events";
  private static final String REJECTS = "events_rejects";

  private final MemoryStore store;
  private final ProtocolModel model;
  private final SnapshotContents contents;
  private final Map<String, TableMetadata> tables = new HashMap<>();
  private final Set<String> leftByOthers = new HashSet<>();
  private Set<String> needed = Set.of();
  private Map<PeriodHour, List<String>> rows = Map.of();
  private long othersRows;
  private boolean followsLedger = true;

  /** A check may fail on a thread that swallows the error, so the first one is kept. */
  private @Nullable AssertionError violation;

  IcebergChecks(MemoryStore store, ProtocolModel model) {
    this.store = store;
    this.model = model;
    this.contents = new SnapshotContents(new StorageFileIO(new MemoryFileSystem(store)));
  }

  Map<PeriodHour, List<String>> rows() {
    return rows;
  }

  /** From now on the model says nothing about the table. */
  void loseLedger() {
    followsLedger = false;
  }

  /** Iceberg's own expiry leaves some files for its next one. */
  void letOthersExpire(Runnable expiry) {
    Set<String> before = needed;
    expiry.run();
    leftByOthers.addAll(Sets.difference(before, needed));
  }

  void noteViolation(String message) {
    violation = violation == null ? new AssertionError(message) : violation;
  }

  synchronized void afterCommit(TableIdentifier table, TableMetadata metadata) {
    try {
      tables.put(table.name(), metadata);
      needed =
          tables.values().stream().flatMap(one -> contents.needed(one).stream()).collect(toSet());
      if (table.name().equals(EVENTS)) {
        checkStep(currentRows(EVENTS));
      }
    } catch (NotFoundException e) {
      noteViolation(NEEDED + ": " + e.getMessage());
    } catch (AssertionError e) {
      noteViolation(e.getMessage());
    }
  }

  synchronized void check() {
    needed.stream()
        .filter(path -> store.get(path).isEmpty())
        .forEach(path -> noteViolation(NEEDED + ": " + path));
    if (violation != null) {
      throw new AssertionError(violation.getMessage(), violation);
    }
    if (followsLedger) {
      model.checkTable(rows, false);
    }
  }

  void checkAtRest() {
    if (followsLedger) {
      checkRejects(
          model.periods().stream().flatMap(period -> model.current(period).stream()).toList());
      contents
          .filesWith(
              row ->
                  row.struct().field("id") != null && model.isErased((String) row.getField("id")))
          .forEach(
              path -> assertThat(store.get(path)).as("%s, which has an erased id", path).isEmpty());
    }
  }

  /** Fails unless the table of rejects has the bad lines of exactly these files. */
  void checkRejects(List<FeedFile> files) {
    assertThat(currentRows(REJECTS))
        .as("the table of rejects")
        .map(row -> periodOf(row) + " " + row.getField("raw"))
        .containsExactlyInAnyOrderElementsOf(
            files.stream()
                .flatMap(
                    file ->
                        file
                            .badLine()
                            .map(line -> Operator.period(file.period()) + " " + line)
                            .stream())
                .toList());
  }

  /** The first metadata of a table that was never created has no table to be cleared up with. */
  void checkNoFileIsUnused() {
    Set<String> unused =
        new TreeSet<>(
            Maps.filterValues(store.backUp(World.WAREHOUSE), node -> node.bytes() != null)
                .keySet());
    unused.removeAll(needed);
    unused.removeAll(leftByOthers);
    for (TableMetadata table : tables.values()) {
      table.previousFiles().forEach(old -> unused.remove(SnapshotContents.path(old.file())));
    }
    assertThat(unused).as("the unused files").allMatch(path -> path.contains("/metadata/00000-"));
  }

  private void checkStep(List<Record> now) {
    Map<PeriodHour, List<String>> before = rows;
    long othersBefore = othersRows;
    othersRows = now.stream().filter(row -> periodOf(row) == null).count();
    rows =
        now.stream()
            .filter(row -> periodOf(row) != null)
            .collect(
                groupingBy(
                    IcebergChecks::placeOf,
                    Collectors.mapping(row -> (String) row.getField("id"), Collectors.toList())));
    assertThat(othersRows).as("the rows of the other engine").isGreaterThanOrEqualTo(othersBefore);
    for (PeriodHour place : Sets.union(before.keySet(), rows.keySet())) {
      List<String> ids = idsOf(rows, place.period());
      if (followsLedger) {
        model.checkStep(new PeriodId(place.period()), idsOf(before, place.period()), ids);
      } else {
        assertThat(ids).as(ProtocolModel.ROWS).doesNotHaveDuplicates();
      }
    }
  }

  private List<Record> currentRows(String name) {
    TableMetadata table = tables.get(name);
    return table == null ? List.of() : contents.currentRows(table);
  }

  private static List<String> idsOf(Map<PeriodHour, List<String>> rows, String period) {
    return Maps.filterKeys(rows, place -> place.period().equals(period)).values().stream()
        .flatMap(List::stream)
        .toList();
  }

  private static PeriodHour placeOf(Record row) {
    Instant time = ((LocalDateTime) row.getField("event_time")).toInstant(ZoneOffset.UTC);
    return PeriodHour.of(Grain.HOUR.hourAt(Grain.HOUR.index(time)), new PeriodId(periodOf(row)));
  }

  private static @Nullable String periodOf(Record row) {
    return (String) row.getField(PartitionKeys.PROCESS_TIME);
  }
}
