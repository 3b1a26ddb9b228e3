package restate.table.route;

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
class StatisticsIT {
  private final TestPipeline site = TestPipeline.create();

  @ParameterizedTest
  @MethodSource("restate.testing.RouteAndLayout#tested")
  void rowCountsStayTrue(RouteAndLayout way) {
    site.configure(way.configuration() + "replace: overwrite");
    // Over 50 partitions in one statement once gave a count of 0 for each.
    IntStream.range(0, 8)
        .forEach(index -> site.land(index, Event.of(index, 14, 1, 9, 17, 25, 33, 41, 49)));
    site.ok("load");
    assertThat(site.rowCountStatistic()).isEqualTo(112);

    site.land("2017011200-2.txt", Event.tsv(Event.of(0, 3, 1, 2)));
    site.ok("load");
    assertThat(site.rowCountStatistic()).isEqualTo(115);

    site.land(1, Event.of(1, 5, 1));
    site.ok("reprocess", "--process-time", "2017011201");
    assertThat(site.rowCountStatistic()).isEqualTo(106);
  }

  @Test
  @Tag("slow")
  void mergeOfMorePartitionsThanTheMetastoreFetchesAtOnceKeepsThemTrue() {
    site.configure(RouteAndLayout.ACID.configuration())
        .land(0, Event.of(0, 310, IntStream.range(0, 310).toArray()));
    site.ok("load");

    assertThat(site.rowCountStatistic()).isEqualTo(310);
  }
}
