package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import restate.config.Configuration;
import restate.config.TableSettings;
import restate.datafile.staging.PeriodWriter;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.Extensions;
import restate.extension.TableContext;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.platform.Platform;
import restate.report.RunReport;
import restate.sql.KeySql;
import restate.storage.FileEntry;
import restate.storage.HadoopStorage;
import restate.storage.Location;
import restate.storage.Storage;
import restate.storage.TableFolders;
import restate.table.ClaimPolicy;
import restate.table.StoredTable;
import restate.table.TableAccess;
import restate.table.hive.HiveCatalog;
import restate.table.hive.client.Connector;
import restate.table.hive.client.HiveSession;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StagingArea;
import restate.table.hive.scan.TableReader;
import restate.table.hive.sql.ScanPlan;
import restate.table.hive.sql.TableSql;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/**
 * What the simulation assumes of Hive. It runs against the in-memory Hive and against a real one,
 * through the same statements that a load sends.
 */
abstract class HiveContract {
  private static final PeriodHour EARLY = partition("2017011122", 0);
  private static final PeriodHour LATE = partition("2017011123", 0);
  private static final PeriodHour NEXT_DAY = partition("2017011200", 1);

  private TableContext context;
  private HiveTable table;

  abstract Path newFolder();

  abstract Connector connector(Path folder, Storage storage, TableName table);

  @BeforeEach
  void createTable() {
    Path folder = newFolder();
    new TestPipeline(folder).configure("columns: {id: string, event_time: timestamp}");
    Configuration configuration = TestSettings.read(folder);
    Storage storage = new HadoopStorage(() -> {});
    TableSettings settings = configuration.table();
    context =
        new TableContext(
            new TableFolders(settings, storage),
            new HiveCatalog(connector(folder, storage, settings.name())),
            Platform.system(Clock.systemUTC()),
            (step, subject) -> {},
            new Extensions(List.of()),
            List::of);
    table = open(ClaimPolicy.USUAL);
    assertThat(table.exists()).isFalse();
    table.claim();
    table.forget();
    table = open(ClaimPolicy.TAKE_OVER);
  }

  @AfterEach
  void disconnect() {
    table.forget();
  }

  @Test
  void insertOverwritesOnlyThePartitionsThatItWritesAndDropsMatchTheirKeys() {
    assertThat(insert(Map.of(EARLY, List.of("a", "b"), LATE, List.of("c"), NEXT_DAY, List.of("d"))))
        .isEqualTo(4);
    assertThat(insert(Map.of(EARLY, List.of("e")))).isEqualTo(1);
    assertThat(counts()).isEqualTo(Map.of(EARLY, 1L, LATE, 1L, NEXT_DAY, 1L));

    table.sql().drop(partitions(EARLY)).forEach(table.session()::execute);
    table.sql().add(partitions(EARLY, LATE)).forEach(table.session()::execute);
    assertThat(table.partitions(Optional.of(new PeriodId(EARLY.period()))))
        .containsExactlyElementsOf(partitions(EARLY, LATE));
    assertThat(counts()).isEqualTo(Map.of(LATE, 1L, NEXT_DAY, 1L));

    table
        .sql()
        .dropBelow(NEXT_DAY.hour().orElseThrow(), partitions(EARLY, LATE))
        .forEach(table.session()::execute);
    assertThat(table.partitions(Optional.empty())).containsExactlyElementsOf(partitions(NEXT_DAY));
    table
        .session()
        .execute(
            table
                .sql()
                .template("table/drop-partitions")
                .with("partitions", KeySql.periodSpec(NEXT_DAY.period()))
                .render());
    assertThat(table.partitions(Optional.empty())).isEmpty();
  }

  @Test
  void rowsAreReadWithTheirPartitions() {
    insert(Map.of(EARLY, List.of("a", "b"), LATE, List.of("c"), NEXT_DAY, List.of("d")));
    List<String> read = new ArrayList<>();

    TableReader.read(
        table,
        table.sql(),
        List.of(EARLY.period()),
        partition -> rows -> rows.forEach(row -> read.add(partition + " " + row.values()[0])));

    assertThat(read).containsExactlyInAnyOrder(EARLY + " a", EARLY + " b", LATE + " c");
  }

  @Test
  void stagingThatHasVanishedReadsAsEmptyWithoutAnError() {
    insert(Map.of(EARLY, List.of("a", "b")));
    try (StagingArea staging = stage(Map.of(EARLY, List.of("a", "c", "d")))) {

      staging.table().folder().list().forEach(file -> file.location().delete());

      assertThat(
              table.session().execute(table.sql().insert(staging.table(), TableSql.inFiles(0, 9))))
          .isZero();
    }
    assertThat(counts()).isEqualTo(Map.of(EARLY, 2L));
  }

  @Test
  void endedSessionCanSendNothingAndThePositionStays() {
    table.session().execute(table.sql().setProperties(Map.of(StoredTable.POSITION, "new")));
    try (HiveSession old = connector().connectForWriting()) {
      assertThat(table.session().endSession(old.handle())).isTrue();
      assertThat(table.session().endSession(old.handle())).as("again").isTrue();

      assertThatThrownBy(
              () -> old.execute(table.sql().setProperties(Map.of(StoredTable.POSITION, "old"))))
          .isInstanceOfSatisfying(
              Failure.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN));
    }
    assertThat(table.describe(table.sql().name()).orElseThrow().property(StoredTable.POSITION))
        .contains("new");
    assertThat(table.keepsDroppedFiles()).isFalse();
  }

  @Test
  void addedPartitionHasTheVisibleFilesOfItsFolderUntilItIsDropped() {
    Location folder = table.folders().folderOf(HandMadeTable.partitionOf(EARLY));
    place(folder.child("one.orc"), "a", "b");
    place(folder.child(".hidden.orc"), "c");
    assertThat(table.partitions(Optional.empty())).isEmpty();

    send(table.sql().add(partitions(EARLY)));
    assertThat(plan().rows()).as("the statistics of a new partition").isNegative();
    analyze(EARLY);
    place(folder.child("two.orc"), "d");
    send(table.sql().add(partitions(EARLY)));

    assertThat(counts()).isEqualTo(Map.of(EARLY, 3L));
    assertThat(plan())
        .as("until the next ANALYZE")
        .isEqualTo(new ScanPlan(Map.of(HandMadeTable.partitionOf(EARLY), folder.uri()), 2));
    analyze(EARLY);
    assertThat(plan().rows()).isEqualTo(3);

    send(table.sql().drop(partitions(EARLY)));
    assertThat(folder.parent().exists()).isFalse();
    analyze(EARLY);
    assertThat(table.partitions(Optional.empty())).as("after an ANALYZE of none").isEmpty();
  }

  @Test
  void insertReplacesTheFilesOfAFolderWithoutAPartitionAndGivesTheSameNameEachTime() {
    Location folder = table.folders().folderOf(HandMadeTable.partitionOf(EARLY));
    place(folder.child("orphan.orc"), "a", "b");

    for (String id : List.of("c", "d")) {
      insert(Map.of(EARLY, List.of(id)));
      assertThat(MemoryPartitions.files(folder))
          .extracting(FileEntry::name)
          .containsExactly("000000_0");
    }
    assertThat(plan().rows()).isEqualTo(1);
  }

  @Test
  void addLeavesAPartitionInTheFolderThatItWasGiven() {
    Location elsewhere = table.folders().root().child("elsewhere");
    send(table.sql().add(partitions(EARLY)));

    send(List.of(table.sql().move(HandMadeTable.partitionOf(EARLY), elsewhere.uri())));
    send(table.sql().add(partitions(EARLY)));

    assertThat(plan().folders()).containsValue(elsewhere.uri());
  }

  private void send(List<String> statements) {
    statements.forEach(table.session()::execute);
  }

  private void analyze(PeriodHour hour) {
    table
        .session()
        .execute(
            table
                .sql()
                .template("direct/analyze-partitions")
                .with("partitions", table.sql().keys().spec(HandMadeTable.partitionOf(hour)))
                .render());
  }

  private ScanPlan plan() {
    return table.queries().plan(table.sql(), List.of(EARLY.period()));
  }

  private static void place(Location file, String... ids) {
    OrcText.write(file, Map.of("id", "string"), Stream.of(ids).map(List::of).toList());
  }

  private static List<Partition> partitions(PeriodHour... hours) {
    return Stream.of(hours).map(HandMadeTable::partitionOf).toList();
  }

  @CanIgnoreReturnValue
  private long insert(Map<PeriodHour, List<String>> rows) {
    try (StagingArea staging = stage(rows)) {
      return table.session().execute(table.sql().insert(staging.table(), TableSql.inFiles(0, 9)));
    }
  }

  private StagingArea stage(Map<PeriodHour, List<String>> rows) {
    StagingArea staging = StagingArea.forCheck(table, table.shape());
    rows.forEach(
        (partition, ids) -> {
          try (PeriodWriter writer = staging.files().begin(new PeriodId(partition.period()), 0)) {
            PeriodWriter.Output hour = writer.open(partition.eventKey());
            ids.forEach(id -> hour.write(new Object[] {id, null}));
            writer.finish();
          }
        });
    staging.attach();
    return staging;
  }

  private Map<PeriodHour, Long> counts() {
    return table.queries().count(table.sql(), List.of(Event.period(0), Event.period(1)));
  }

  private static PeriodHour partition(String hour, int period) {
    return PeriodHour.of(new EventHour(hour), new PeriodId(Event.period(period)));
  }

  private Connector connector() {
    return ((HiveCatalog) context.catalog()).connector();
  }

  private HiveTable open(ClaimPolicy claim) {
    return new HiveTable(
        new TableAccess(
            context.folders(),
            context.platform(),
            context.ledgers().open(),
            claim,
            new RunReport(false),
            () -> {},
            true),
        connector());
  }
}
