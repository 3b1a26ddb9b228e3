package restate.table.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.ObjectArrays;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.OtherEngine;
import restate.testing.TestPipeline;

/** Loads into a table that another engine changes too. Iceberg's library plays that engine. */
class SharingIT {
  private static final String FIRST = Event.period(0);
  private static final String SECOND = Event.period(1);
  private static final String NO_PERIOD = "";
  private static final LocalDateTime FAR_HOUR = LocalDateTime.parse("2015-06-01T12:30:00");

  private final TestPipeline pipeline = TestPipeline.onIceberg();
  private final Multimap<String, Event> wanted = ArrayListMultimap.create();
  private final List<Event> first = Event.of(0, 6, 1, 2);
  private final List<Event> second = Event.of(1, 6, 2, 3);
  private final OtherEngine engine = new OtherEngine(pipeline);
  private int stragglers;

  /** Both periods have rows in the same two event hours. */
  @BeforeEach
  void loadTwoPeriods() {
    wanted.putAll(FIRST, pipeline.land(0, first));
    wanted.putAll(SECOND, pipeline.land(1, second));
    pipeline.ok("load");
  }

  @AfterEach
  void disconnect() {
    engine.close();
  }

  @Test
  void upkeepAndForeignRowsAreNoDifference() {
    appendForeignRows();
    engine.compact();
    engine.expireSnapshots();
    assertThat(IcebergSite.files(engine.table())).hasSize(2);
    pipeline.ok("verify", "--deep");

    loadStraggler();
    assertThat(correct(1, second).texts("warnings")).isEmpty();

    pipeline.ok("verify", "--deep");
  }

  @ParameterizedTest
  @EnumSource
  void deletedRowsComeBackOnlyWithTheirOwnPeriod(Deletion how) {
    List<Event> foreign = appendForeignRows();
    engine.compact();
    delete(how, FIRST, first.get(0));
    delete(how, SECOND, second.get(0));
    delete(how, NO_PERIOD, foreign.get(0));
    assertThat(differences())
        .containsExactly(
            FIRST + ": 2017/01/11/23/2017011200 has 2 rows instead of 3",
            SECOND + ": 2017/01/11/23/2017011201 has 2 rows instead of 3");

    wanted.put(FIRST, first.get(0));
    loadStraggler();
    assertThat(differences()).singleElement().asString().startsWith(SECOND);

    wanted.put(SECOND, second.get(0));
    assertThat(pipeline.ok("reprocess", "--process-time", SECOND).texts("warnings")).isEmpty();
    expectRows();
    pipeline.ok("verify", "--deep");
  }

  @ParameterizedTest
  @EnumSource
  void aStragglerMendsADeletionFromRestatesOwnFile(Deletion how) {
    delete(how, FIRST, first.get(0));

    wanted.put(FIRST, first.get(0));
    loadStraggler();

    pipeline.ok("verify", "--deep");
  }

  @Test
  void aRowThatWasMovedToAFarHourIsArchivedAndReplaced() {
    engine.update("play_time_ms", first.get(0).play(), Map.of("event_time", FAR_HOUR));
    Multimap<String, Event> updated = engine.events();
    CommandResult found = pipeline.json("verify").exits(6);
    assertThat(found.each("differences", "message"))
        .containsExactly(
            "2015/06/01/12/2017011200 has 1 row instead of 0, 2017/01/11/23/2017011200 has 2 rows instead of 3");
    assertThat(found.each("differences", "remedy"))
        .containsExactly("restate reprocess --process-time " + FIRST);

    expectSaved("6 rows", correct(0, first));
    pipeline.ok("verify", "--deep");

    rollBackToSavedRows(updated);
  }

  @Test
  void aChangedValueIsFoundAndArchived() {
    engine.update("play_time_ms", first.get(0).play(), Map.of("event_type", "CHANGED"));
    engine.compact();
    assertThat(differences("--deep"))
        .containsExactly(FIRST + ": 1 row only in the table, and 1 only in the files");

    // This copies the changed row into a file that restate has written.
    wanted.replaceValues(FIRST, engine.events().get(FIRST));
    correct(1, second);
    Multimap<String, Event> updated = engine.events();
    wanted.replaceValues(FIRST, first);
    expectSaved("6 rows", loadStraggler());

    rollBackToSavedRows(updated);
  }

  @Test
  void aStragglerReplacesARowThatWasInsertedInAFarHour() {
    engine.append(FIRST, Event.of(0, 1, 5_000));

    expectSaved("1 row", loadStraggler());

    pipeline.ok("verify", "--deep");
  }

  /** The correction leaves every count as it was, and restate has written the old files too. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStragglerUndoesARollbackOfTheTable(boolean expired) {
    long before = engine.snapshotId();
    correct(0, first);
    engine.table().manageSnapshots().rollbackTo(before).commit();
    if (expired) {
      engine.append(null, List.of());
      engine.expireSnapshots();
    }
    assertThat(differences("--deep"))
        .containsExactly(FIRST + ": 6 rows only in the table, and 6 only in the files");

    loadStraggler();

    pipeline.ok("verify", "--deep");
  }

  @Test
  void aReprocessUndoesARollbackOfTheTable() {
    long before = engine.snapshotId();
    loadStraggler();
    engine.table().manageSnapshots().rollbackTo(before).commit();
    assertThat(differences())
        .containsExactly(FIRST + ": 2017/01/11/23/2017011200 has 3 rows instead of 4");

    assertThat(pipeline.ok("reprocess", "--process-time", FIRST).texts("warnings")).isEmpty();

    expectRows();
  }

  @Test
  void aStragglerOnlyAddsFilesAfterChangesToOtherRows() {
    appendForeignRows();
    engine.expireSnapshots();

    loadStraggler();

    assertThat(engine.table().currentSnapshot().operation()).isEqualTo("append");
  }

  @Test
  void filesOfEverySpecAreReplaced() {
    appendForeignRows();
    engine.compact();
    engine
        .table()
        .updateSpec()
        .removeField("event_time_hour")
        .addField(Expressions.bucket("device_id", 2))
        .addField("event_type")
        .commit();
    pipeline.ok("verify", "--deep");
    loadStraggler();

    engine.compact();
    engine
        .table()
        .updateSpec()
        .removeField("event_type")
        .removeField("device_id_bucket_2")
        .commit();
    correct(1, second);

    pipeline.ok("verify", "--deep");
  }

  /** At the step, restate has already copied the other rows of the files that it replaces. */
  @ParameterizedTest
  @EnumSource(names = {"INTENT", "PUBLISH"})
  void commitsAfterThePlanningAreKept(Progress.Step step) {
    engine.compact();
    wanted.replaceValues(FIRST, pipeline.land(0, Event.withOtherValues(first)));

    CommandResult result =
        runWith(
            step,
            () -> {
              appendForeignRows();
              engine.compact();
              delete(Deletion.POSITION, SECOND, second.get(0));
              delete(Deletion.EQUALITY, SECOND, second.get(1));
            },
            "reprocess",
            "--process-time",
            FIRST);

    assertThat(result.texts("warnings")).isEmpty();
    expectRows();
    assertThat(differences()).singleElement().asString().startsWith(SECOND);
    engine.expireSnapshots();
    assertThat(pipeline.dataFiles())
        .filteredOn(file -> file.toString().contains("/data/restate-"))
        .hasSameSizeAs(IcebergSite.files(engine.table()));
  }

  @ParameterizedTest
  @EnumSource(names = {"CLAIM", "PUBLISH"})
  void aRowThatIsChangedAfterThePlanningIsArchived(Progress.Step step) {
    Multimap<String, Event> updated = ArrayListMultimap.create();
    wanted.replaceValues(FIRST, pipeline.land(0, Event.withOtherValues(first)));

    CommandResult result =
        runWith(
            step,
            () -> {
              engine.update("play_time_ms", first.get(0).play(), Map.of("event_time", FAR_HOUR));
              updated.putAll(engine.events());
            },
            "reprocess",
            "--process-time",
            FIRST + ".." + SECOND);

    expectRows();
    pipeline.ok("verify", "--deep");
    assertThat(pipeline.ok("history", "--process-time", FIRST).json().findValuesAsText("kind"))
        .containsExactlyInAnyOrder("load", "adopt", "reprocess");
    expectSaved("6 rows", result);
    rollBackToSavedRows(updated);
  }

  @Test
  void aDeletionDuringAStragglerCountsAsLater() {
    List<Event> late = Event.of(0, 1, 1);
    pipeline.land(FIRST + "-2.txt", Event.tsv(late));
    wanted.putAll(FIRST, late);

    runWith(Progress.Step.PUBLISH, () -> delete(Deletion.POSITION, FIRST, first.get(0)), "load");

    expectRows();
    assertThat(differences())
        .containsExactly(FIRST + ": 2017/01/11/23/2017011200 has 3 rows instead of 4");
  }

  /** Runs a command, during which the other engine commits when the step first comes up. */
  @CanIgnoreReturnValue
  private CommandResult runWith(Progress.Step step, Runnable otherCommits, String... args) {
    AtomicBoolean isDue = new AtomicBoolean(true);
    Progress meanwhile =
        (reached, subject) -> {
          if (reached == step && isDue.getAndSet(false)) {
            otherCommits.run();
          }
        };
    return pipeline.run(meanwhile, ObjectArrays.concat(args, "--json")).exits(0);
  }

  @CanIgnoreReturnValue
  private List<Event> appendForeignRows() {
    List<Event> foreign = Event.of(0, 4, 1, 2);
    engine.append(null, foreign);
    wanted.putAll(NO_PERIOD, foreign);
    return foreign;
  }

  private void delete(Deletion how, String period, Event event) {
    how.apply(engine, event);
    wanted.remove(period, event);
  }

  @CanIgnoreReturnValue
  private CommandResult loadStraggler() {
    List<Event> late = Event.of(0, ++stragglers, 1);
    pipeline.land(FIRST + "-late" + stragglers + ".txt", Event.tsv(late));
    wanted.putAll(FIRST, late);
    CommandResult result = pipeline.ok("load");
    expectRows();
    return result;
  }

  @CanIgnoreReturnValue
  private CommandResult correct(int index, List<Event> old) {
    String period = Event.period(index);
    wanted.replaceValues(period, pipeline.land(index, Event.withOtherValues(old)));
    CommandResult result = pipeline.ok("reprocess", "--process-time", period);
    expectRows();
    return result;
  }

  private void rollBackToSavedRows(Multimap<String, Event> rows) {
    pipeline.ok("rollback", "--process-time", FIRST, "--to-version", "2");
    assertThat(engine.events().entries()).containsExactlyInAnyOrderElementsOf(rows.entries());
  }

  private List<String> differences(String... options) {
    CommandResult found = pipeline.json(ObjectArrays.concat("verify", options)).exits(6);
    return found
        .json()
        .get("differences")
        .valueStream()
        .map(one -> one.get("process_time").asText() + ": " + one.get("message").asText())
        .toList();
  }

  private void expectRows() {
    assertThat(engine.events().entries()).containsExactlyInAnyOrderElementsOf(wanted.entries());
  }

  private static void expectSaved(String rows, CommandResult result) {
    assertThat(result.texts("warnings"))
        .anyMatch(
            warning ->
                warning.startsWith("Period " + FIRST + " had " + rows + " that no file gives"));
  }
}
