package restate.read.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.util.Apps;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.config.TableSettings;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

class JobDefinitionTest {
  @TempDir Path folder;

  /** Before Hadoop 3.2, a task's variables come from one list, which this method parses. */
  @ParameterizedTest
  @ValueSource(strings = {"mapreduce.map.env: 'A=1,JAVA_HOME=/eight'", "mapred.child.env: A=1"})
  void javaHomeJoinsTheListOfVariablesThatEveryHadoopReads(String setting) {
    new TestPipeline(folder)
        .configure(
            TestPipeline.COLUMNS
                + "read-on: yarn\nyarn: {java-home: /seventeen, settings: {"
                + setting
                + "}}");
    TableSettings table = TestSettings.read(folder, Map.of()).table();
    String list =
        new JobDefinition(table, table.yarn().orElseThrow(), "tag")
            .settings()
            .get("mapreduce.map.env");

    Map<String, String> environment = new HashMap<>();
    Apps.setEnvFromInputString(environment, list, ":");

    assertThat(environment).isEqualTo(Map.of("A", "1", "JAVA_HOME", "/seventeen"));
  }
}
