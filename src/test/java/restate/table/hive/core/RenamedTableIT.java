package restate.table.hive.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

@Tag("slow")
class RenamedTableIT {
  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @ValueSource(strings = {"staged", "direct"})
  void newTableOfTheOldNameSharesNoFileWithIt(String route) {
    pipeline.configure(TestPipeline.COLUMNS + "source: {max-rejects: 1}\nroute: " + route);
    pipeline.land("2017011200-1.txt", Event.tsv(Event.of(0, 3, 1)) + "bad\n");
    pipeline.ok("load");
    pipeline.query("ALTER TABLE $T RENAME TO $T_old");
    pipeline.query("ALTER TABLE $T_rejects RENAME TO $T_rejects_old");
    TestFiles.delete(pipeline.path("state"));
    List<Event> events = Event.of(0, 5, 1);
    pipeline.land("2017011200-1.txt", Event.tsv(events) + "worse\n");

    pipeline.ok("load");

    assertThat(pipeline.query("SELECT * FROM $T_old")).hasSize(3);
    pipeline.query("DROP TABLE $T_old");
    pipeline.query("DROP TABLE $T_rejects_old");
    pipeline.expect(Map.of(0, events));
    assertThat(pipeline.query("SELECT * FROM $T_rejects").toString()).contains("worse");
  }
}
