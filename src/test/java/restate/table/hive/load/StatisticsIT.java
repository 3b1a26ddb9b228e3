package restate.table.hive.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.testing.Event;
import restate.testing.RouteAndLayout;
import restate.testing.TestPipeline;

/** Query planners believe a partition's row count. */
@Tag("slow")
class StatisticsIT {
  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @MethodSource("restate.testing.RouteAndLayout#tested")
  void rowCountsStayTrue(RouteAndLayout setup) {
    pipeline.configure(setup.configuration() + "replace: overwrite");
    // Over 50 partitions in one statement once gave a count of 0 for each.
    IntStream.range(0, 8)
        .forEach(index -> pipeline.land(index, Event.of(index, 14, 1, 9, 17, 25, 33, 41, 49)));
    pipeline.ok("load");
    assertThat(pipeline.rowCountStatistic()).isEqualTo(112);

    pipeline.land("2017011200-2.txt", Event.tsv(Event.of(0, 3, 1, 2)));
    pipeline.ok("load");
    assertThat(pipeline.rowCountStatistic()).isEqualTo(115);

    pipeline.land(1, Event.of(1, 5, 1));
    pipeline.ok("reprocess", "--process-time", "2017011201");
    assertThat(pipeline.rowCountStatistic()).isEqualTo(106);
  }

  @Test
  void mergeOfMorePartitionsThanTheMetastoreFetchesAtOnceKeepsThemTrue() {
    pipeline
        .configure(RouteAndLayout.ACID.configuration())
        .land(0, Event.of(0, 310, IntStream.range(0, 310).toArray()));
    pipeline.ok("load");

    assertThat(pipeline.rowCountStatistic()).isEqualTo(310);
  }
}
