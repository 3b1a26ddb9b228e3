package restate.datafile.staging;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.testing.RouteAndLayout;
import restate.testing.TestPipeline;

@Tag("slow")
class WideTableIT {
  private static final int COLUMNS = 500;
  private static final int HOURS = 48;
  private static final int ROWS = 5_000;

  @ParameterizedTest
  @MethodSource("restate.testing.RouteAndLayout#tested")
  void manyColumnsOverManyHoursLoadWithASmallHeap(RouteAndLayout way) {
    String columns =
        IntStream.range(0, COLUMNS)
            .mapToObj(at -> "c" + at + ": string")
            .collect(joining(", ", "columns: {event_time: timestamp, ", "}\n"));
    TestPipeline pipeline =
        TestPipeline.create().configure(way.configuration().replace(TestPipeline.COLUMNS, columns));
    Instant newest = Instant.parse("2017-01-11T23:30:00Z");
    pipeline.land(
        "2017011200-1.txt",
        IntStream.range(0, ROWS)
            .mapToObj(
                row ->
                    newest.minus(Duration.ofHours(row % HOURS))
                        + ("\t" + row).repeat(COLUMNS)
                        + "\n")
            .collect(joining()));

    pipeline.with("RESTATE_OPTS", "-Xmx512m").start("load").end().exits(0);

    JsonNode found = pipeline.query("SELECT count(DISTINCT c499) AS n FROM " + pipeline.table());
    assertThat(found.findValue("n").asInt()).isEqualTo(ROWS);
  }
}
