package restate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A suggested command must not end up on the table of {@code ./restate.yaml} by mistake. */
class AdviceTest {
  private static final String REMINDER = "Commands for this table need --config 'my feed.yaml'";

  @Test
  void suggestionsComeWithTheConfigurationThatTheyNeed() {
    TestPipeline table = TestPipeline.inMemory();
    TestFiles.write(table.path("my feed.yaml"), TestFiles.read(table.path("restate.yaml")));
    assertThat(table.run("validate", "--config", "my feed.yaml").err()).doesNotContain(REMINDER);
    table.land("2017011200-1.txt", "nonsense\n");

    assertThat(table.run("status", "--config", "my feed.yaml").err()).contains(REMINDER);
    assertThat(table.run("load", "--config", "my feed.yaml").exits(3).err()).contains(REMINDER);
    assertThat(table.run("load", "--config", "./restate.yaml").exits(3).err())
        .doesNotContain("--config");
    assertThat(table.run("load").exits(3).err()).doesNotContain("--config");
  }
}
