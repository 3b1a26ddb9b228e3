package restate.command.compact;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Each command on periods that share a merged file, first as a dry run. */
@Tag("slow")
class MergedFilesIT {
  private static final String FIRST = "2017011200";

  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "columns: {id: string, event_time: string, k: int, n: int}",
        "columns: {id: string, event_time: date, k: int, n: int}\ngrain: day\nstored-as: orc"
      })
  void mergedPeriodIsExtendedRolledBackErasedExpiredAndReprocessed(String columns) {
    String rest =
        """

        source: {header: false}
        layout: files
        location: table
        partition-by: [{name: month, time: yyyyMM, type: int}, k]
        retention: {table: 5d}
        """;
    pipeline.configure(columns + rest);
    pipeline.land(FIRST + "-1.txt", row("a", "01-11", "1", "1") + row("b", "01-10", "", "2"));
    pipeline.land("2017011201-1.txt", row("c", "01-11", "1", "3") + row("d", "01-10", "", "4"));
    pipeline.land("2017011201-2.txt", "old\t2016-12-31\t1\t5\n");
    change("load");
    change("compact", "--all");
    assertThat(files()).hasSize(3);

    pipeline.configure(columns.replace("n: int", "n: 'decimal(20,2)', extra: string") + rest);
    pipeline.land(FIRST + "-2.txt", row("late", "01-11", "1", "6.5\tx"));
    change("load");
    change("compact", "--all");
    assertThat(rows()).containsExactly("a1.00", "b2.00", "c3.00", "d4.00", "late6.50x", "old5.00");

    change("erase", "--column", "id", "--value", "d", "--reason", "test");
    change("rollback", "--process-time", FIRST, "--to-version", "1");
    assertThat(rows()).containsExactly("a1.00", "b2.00", "c3.00", "old5.00");

    change("compact", "--all");
    change("expire");
    change("reprocess", "--process-time", "2017011201");
    assertThat(rows()).containsExactly("a1.00", "b2.00", "c3.00");
    assertThat(pipeline.rowCountStatistic()).isEqualTo(3);
    pipeline.ok("verify", "--deep");
  }

  private void change(String... command) {
    List<Path> before = files();
    pipeline.ok(ObjectArrays.concat(command, "--dry-run"));
    assertThat(files()).isEqualTo(before);
    pipeline.ok(command);
  }

  private static String row(String id, String day, String key, String rest) {
    return String.join("\t", id, "2017-" + day, key, rest) + "\n";
  }

  private List<String> rows() {
    return pipeline
        .query(
            "SELECT concat(id, printf('%.2f', CAST(n AS double)), coalesce(extra, '')) AS r FROM $T")
        .findValuesAsText("r")
        .stream()
        .sorted()
        .toList();
  }

  private List<Path> files() {
    return TestFiles.files(pipeline.path("table"));
  }
}
