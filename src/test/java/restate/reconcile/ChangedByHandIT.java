package restate.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import restate.model.PeriodHour;
import restate.testing.TestPipeline;
import restate.testing.memory.MemoryData;

/** Values that were changed by hand are saved also when the files are meant to give other rows. */
class ChangedByHandIT {
  private static final String P = "2017011200";
  private static final String COLUMNS = "columns: {id: string, event_time: timestamp, n: bigint}\n";

  private final TestPipeline pipeline = TestPipeline.inMemory();

  @Test
  void erasureSavesAnotherPersonsChangedRowAndNotTheErasedOne() {
    pipeline.configure(COLUMNS).land(P + "-1.txt", row("someone", 1) + row("another", 2));
    pipeline.ok("load");
    change(P, "another");

    assertThat(
            pipeline
                .ok("erase", "--column", "id", "--value", "someone", "--reason", "asked")
                .texts("warnings"))
        .anyMatch(text -> text.contains("1 row that no file gives"));
    assertThat(rows()).containsExactly("another 2");

    pipeline.ok("rollback", "--process-time", P, "--to-version", "2");
    assertThat(rows()).containsExactly("another -7");
  }

  @Test
  void erasureOfAnUnchangedPeriodSavesNothing() {
    pipeline.configure(COLUMNS + "unique: {key: n}");
    pipeline.land(P + "-1.txt", row("someone", 1) + row("another", 1) + row("another", 2));
    pipeline.ok("load");
    change(P, "nobody");

    assertThat(
            pipeline
                .ok("erase", "--column", "id", "--value", "someone", "--reason", "asked")
                .texts("warnings"))
        .isEmpty();
    assertThat(rows()).containsExactly("another 1", "another 2");
  }

  @Test
  void restatementSavesTheChangedRowOfALaterPeriod() {
    pipeline.configure(COLUMNS + "unique: {key: id}");
    pipeline.land(P + "-1.txt", row("a", 1));
    pipeline.land("2017011201-1.txt", row("b", 2) + row("c", 3));
    pipeline.ok("load");
    change("2017011201", "c");
    pipeline.land(P + "-2.txt", row("b", 2));

    assertThat(pipeline.ok("load").texts("warnings"))
        .anyMatch(text -> text.contains("2017011201 had 2 rows that no file gives"));
    assertThat(rows()).containsExactly("a 1", "b 2", "c 3");
  }

  /** Writes the period's rows again, with -7 for those of this id. */
  private void change(String period, String id) {
    MemoryData data = pipeline.data();
    Map<PeriodHour, List<List<Object>>> old =
        Map.copyOf(Maps.filterKeys(data.partitions(), key -> key.period().equals(period)));
    data.drop(old::containsKey);
    old.forEach(
        (partition, rows) ->
            data.insert(
                partition,
                rows.stream()
                    .map(row -> row.get(0).equals(id) ? List.of(id, row.get(1), -7L) : row)
                    .toList()));
  }

  private List<String> rows() {
    return pipeline.data().partitions().values().stream()
        .flatMap(List::stream)
        .map(row -> row.get(0) + " " + row.get(2))
        .sorted()
        .toList();
  }

  private static String row(String id, int n) {
    return id + "\t2017-01-11T23:30:00Z\t" + n + "\n";
  }
}
