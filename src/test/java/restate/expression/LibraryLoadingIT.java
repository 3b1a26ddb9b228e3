package restate.expression;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import restate.testing.ChildProcess;
import restate.testing.Event;
import restate.testing.TestPipeline;

class LibraryLoadingIT {
  /** The table has a JDBC catalog, and Calcite's jars offer JDBC drivers. */
  @Test
  void onlyATableWithAnExpressionLoadsCalcite() {
    TestPipeline pipeline = TestPipeline.onIceberg();
    pipeline.land(0, Event.of(0, 5, 1));

    assertThat(classesOf(pipeline, "load")).contains("org.sqlite").doesNotContain("calcite");

    pipeline.configure(TestPipeline.COLUMNS + "source: {drop: [{sql: play_time_ms < 0}]}");
    assertThat(classesOf(pipeline, "status")).contains("org.apache.calcite.sql.parser.SqlParser");
  }

  private static String classesOf(TestPipeline pipeline, String command) {
    try (ChildProcess child =
        pipeline.with("RESTATE_OPTS", "-Xlog:class+load:stderr").start(command)) {
      return child.end().exits(0).err();
    }
  }
}
