package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.ChildProcess;
import restate.testing.Event;
import restate.testing.Programs;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Runs the example's two DAGs in a real Airflow. */
@Tag("schedulers")
class AirflowIT {
  private final TestPipeline pipeline = TestPipeline.create();

  @Test
  void loadRunsAndTheReportWaitsForItsHour() {
    for (int index = 0; index < 60; index++) {
      pipeline.land(index, Event.of(index, 4, 0, 1));
    }
    TestFiles.copy(Path.of("examples/airflow"), pipeline.path("airflow/dags"));
    airflow("db", "migrate").end().exits(0);
    airflow("dags", "test", "video_load").end().exits(0);
    assertThat(pipeline.query("SELECT count(*) AS n FROM $T").at("/0/n").asInt()).isEqualTo(240);

    airflow("dags", "test", "video_report", "2017-01-13T05:00:00+00:00").end().exits(0);
    assertThat(pipeline.path("reports/2017011305")).isDirectory();

    ChildProcess early = airflow("dags", "test", "video_report", "2017-01-14T20:00:00+00:00");
    early.await("the sensor waits", () -> early.output().contains("UP_FOR_RESCHEDULE"));
    early.closeTree();
    assertThat(pipeline.path("reports/2017011420")).doesNotExist();
  }

  private ChildProcess airflow(String... args) {
    Path installed = Programs.install("apache-airflow=3.1.8", "sqlalchemy=2.0");
    return new ChildProcess(
        pipeline.path(""),
        Map.of(
            "AIRFLOW_HOME",
            pipeline.path("airflow").toString(),
            "AIRFLOW__CORE__LOAD_EXAMPLES",
            "False",
            "RESTATE_URL",
            SharedHive.url(),
            "VIDEO_RESTATE",
            "sh "
                + System.getProperty("restate.install")
                + "/bin/restate --config "
                + pipeline.path("restate.yaml"),
            "VIDEO_REPORT",
            "mkdir -p "
                + pipeline.path("reports")
                + " && cd "
                + pipeline.path("reports")
                + " && mkdir"),
        Stream.concat(Stream.of(installed + "/bin/airflow"), Stream.of(args)).toList());
  }
}
