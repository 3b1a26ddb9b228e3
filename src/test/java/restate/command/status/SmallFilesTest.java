package restate.command.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.KeyPattern;
import restate.model.LayoutName;
import restate.model.PartitionKey;
import restate.model.PartitionSpec;
import restate.model.PeriodLength;
import restate.model.TableName;
import restate.testing.Event;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

class SmallFilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"ACID, restate compact", "FILES, restate compact", "PARTITIONED, --from-table"})
  void trickleIsNoticedWithWhatToDo(LayoutName layout, String advice) {
    TestPipeline pipeline = new TestPipeline(folder);
    Ledger ledger = TestLedgers.open(TestLocations.of(pipeline.path("state")));
    ledger.append(
        new Entry.Bound(
            TableName.parse(pipeline.table()),
            "local",
            Grain.HOUR,
            PeriodLength.HOUR,
            layout,
            PartitionSpec.of(Grain.HOUR),
            false));
    for (int index = 0; index < 48; index++) {
      TestLedgers.commit(
          ledger,
          List.of(
              TestLedgers.change(
                  index,
                  1,
                  TestLedgers.file(index, 1),
                  LongStream.generate(() -> 2).limit(24).toArray())));
      if (index == 2) {
        assertThat(pipeline.run("status").out()).doesNotContain("Small files");
      }
    }

    assertThat(pipeline.run("status").out()).contains("Small files: about 1,152", advice);

    ledger.append(new Entry.Compacted(null, ledger.lastRun(), null));
    assertThat(pipeline.ok("status").json().get("small_files").isNull())
        .isEqualTo(layout != LayoutName.PARTITIONED);
  }

  @Test
  void filesOfAMonthAreDueOnceItIsOver() {
    TestPipeline pipeline = new TestPipeline(folder);
    Ledger ledger = TestLedgers.open(TestLocations.of(pipeline.path("state")));
    PartitionKey month =
        new PartitionKey(new Column("month", ColumnType.STRING), new KeyPattern("yyyy-MM"));
    ledger.append(
        new Entry.Bound(
            TableName.parse(pipeline.table()),
            "local",
            Grain.HOUR,
            PeriodLength.HOUR,
            LayoutName.FILES,
            new PartitionSpec(List.of(month)),
            false));
    TestLedgers.commit(ledger, IntStream.range(0, 120).mapToObj(SmallFilesTest::oneHour).toList());
    assertThat(pipeline.ok("status").texts("next")).doesNotContain("restate compact");
    ledger.append(new Entry.Compacted(null, ledger.lastRun(), new EventHour(Event.period(116))));

    TestLedgers.commit(ledger, List.of(oneHour(24 * 21)));
    assertThat(pipeline.ok("status").texts("next")).contains("restate compact");

    ledger.append(new Entry.Compacted(null, ledger.lastRun(), new EventHour(Event.period(500))));
    assertThat(pipeline.ok("status").texts("next")).doesNotContain("restate compact");
  }

  private static PeriodChange oneHour(int index) {
    return TestLedgers.change(index, 1, TestLedgers.file(index, 1), 2);
  }
}
