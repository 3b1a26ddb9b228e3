package restate.command.erase;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import restate.testing.DecodedFiles;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** An erased value that the records of other people get from around them. */
class SharedFieldsIT {
  private static final String[] ERASE = {
    "erase", "--column", "user_id", "--value", "forget-me", "--reason", "test"
  };
  private static final String[] AGAIN = {"erase", "--again", "--reason", "test"};
  private static final String SENDER = ", sender: {type: string, from: context.userId}";
  private static final String OTHER = "{\"userId\":\"bo\",\"event_time\":\"2017-01-11T23:00:00Z\"}";

  private final TestPipeline pipeline = TestPipeline.inMemory();

  @Test
  void valueInAnotherPersonsRowRemainsUntilItsColumnIsErasedToo() {
    load(SENDER, OTHER + "," + OTHER.replace("bo", "forget-me"));

    pipeline.run(ERASE).exits(6).says("context.userId", "2017011200-1.json");
    pipeline.ok("erase", "--column", "user_id", "--value", "nobody", "--reason", "test");
    pipeline.ok("erase", "--column", "sender", "--value", "forget-me", "--reason", "test");

    pipeline.ok(AGAIN);
    assertThat(DecodedFiles.with("forget-me", pipeline.path("state"))).isEmpty();
  }

  @Test
  void valueLeavesTheRestOnceItsFieldIsIgnored() {
    String rest = ", rest: {type: string, from: $rest}";
    load(rest, OTHER);
    pipeline.run(ERASE).exits(6).says("source.ignore-fields");

    configure(rest, ", ignore-fields: [context.userId]");
    pipeline.run(AGAIN).exits(6);
    pipeline.ok("reprocess", "--stale");

    pipeline.ok(AGAIN);
    assertThat(DecodedFiles.with("forget-me", pipeline.path("state"))).isEmpty();
    pipeline.ok("verify", "--deep");
  }

  @Test
  void earlierVersionThatDidNotReadTheFieldChangesNoRow() {
    load("", OTHER);
    configure(SENDER, "");
    pipeline.ok("reprocess", "--all");

    pipeline.run(ERASE).exits(6);

    pipeline.ok("verify", "--deep");
  }

  @Test
  void envelopeOfOnePersonGoesWithTheirRecords() {
    load(SENDER, OTHER.replace("bo", "forget-me"));

    pipeline.ok(ERASE);

    assertThat(DecodedFiles.with("forget-me", pipeline.path("state"))).isEmpty();
  }

  @Test
  void folderInAZipFileIsSharedToo() {
    pipeline.configure("columns: {user_id: string, event_time: timestamp, sender: string}");
    TestFiles.write(
        pipeline.path("landing/2017011200-1.zip"), SampleFiles.zip("sender=forget-me/a", OTHER));
    pipeline.ok("load");

    pipeline.run(ERASE).exits(6).says("2017011200-1.zip");
    pipeline.ok("erase", "--column", "sender", "--value", "forget-me", "--reason", "test");
    pipeline.ok(AGAIN);
  }

  private void load(String columns, String records) {
    configure(columns, "");
    pipeline.land(
        "2017011200-1.json",
        "{\"context\":{\"userId\":\"forget-me\"},\"batch\":[" + records + "]}");
    pipeline.ok("load");
  }

  private void configure(String columns, String source) {
    pipeline.configure(
        "columns: {user_id: string, event_time: timestamp"
            + columns
            + "}\nsource: {records: batch"
            + source
            + "}");
  }
}
