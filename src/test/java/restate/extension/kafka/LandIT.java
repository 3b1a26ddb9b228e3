package restate.extension.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class LandIT extends KafkaPipeline {
  @Test
  void eachRecordLandsOnceThroughCrashesANewPartitionAndARestart() {
    useHive();
    send(producer, 0, 0, Event.of(0, 5, 1, 2));
    send(producer, 1, 0, Event.of(0, 4, 1));
    send(producer, 1, 3, Event.of(3, 3, 1));
    assertThat(pipeline.ok("land", "--dry-run").each("partitions", "to")).containsExactly("5", "7");
    Crash.at(pipeline, Progress.Step.INTENT, 1, "land");
    Crash.at(pipeline, Progress.Step.COMMIT, 1, "land");
    assertThat(pipeline.path("landing").toFile().list()).containsExactly(".restate-land");
    pipeline.ok("land");
    pipeline.ok("load");

    admin(admin -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(4))).all());
    broker.close();
    pipeline
        .configure(
            TestPipeline.COLUMNS
                + "kafka: {servers: '"
                + broker.plain
                + "', topic: "
                + topic
                + ", timeout: 1s}")
        .run("land")
        .exits(4)
        .says("brokers are up");
    broker.start();
    configure("", "");
    try (KafkaProducer<byte[], byte[]> later = broker.producer(Map.of())) {
      send(later, 3, 0, Event.of(0, 2, 3));
      send(later, 0, 4, Event.of(4, 2, 1));
    }
    assertThat(pipeline.ok("land").each("files", "records")).containsExactly("2", "2");
    assertThat(pipeline.ok("land").json().get("run").isNull()).isTrue();
    pipeline.ok("load");

    pipeline.expect(table);
    assertThat(pipeline.ok("status").texts("gaps")).isEmpty();
    assertThat(pipeline.ok("verify").texts("notes"))
        .containsExactly("Of 16 records consumed from Kafka, 16 are rows, rejects or expired.");
  }

  @Test
  void recordsReachAnIcebergTableOnceThroughACrashOfTheLoad() {
    pipeline = TestPipeline.onIceberg();
    configure("", "");
    send(producer, 0, 0, Event.of(0, 5, 1, 2));
    pipeline.ok("land");
    Crash.at(pipeline, Progress.Step.COMMIT, 1, "load");
    send(producer, 1, 0, Event.of(0, 4, 1));
    send(producer, 1, 1, Event.of(1, 3, 1));
    pipeline.ok("land");
    pipeline.ok("load");
    pipeline.expect(table);
    assertThat(pipeline.ok("verify", "--deep").texts("notes"))
        .containsExactly("Of 12 records consumed from Kafka, 12 are rows, rejects or expired.");
  }

  @Test
  void promotedMirrorGoesOnFromThePrimarysOffsets() {
    configure("", "source: {archive: move}");
    send(producer, 0, 0, Event.of(0, 5, 1));
    pipeline.ok("land");
    pipeline.ok("load");
    String kafka =
        TestPipeline.COLUMNS + "kafka: {servers: '" + broker.plain + "', topic: " + topic + "}";
    TestPipeline mirror =
        pipeline.neighbour().configure("mirror: {of: " + pipeline.path("state") + "}\n" + kafka);
    mirror.ok("load");
    mirror.run("land").exits(2).says("Run land on the primary");
    send(producer, 0, 1, Event.of(1, 2, 1));
    mirror.ok("mirror", "promote");

    assertThat(mirror.configure(kafka).ok("land").each("files", "records")).containsExactly("2");
    mirror.ok("load");
    mirror.expect(table);
    mirror.ok("verify");
  }

  @Test
  void promotedMirrorNamesWhatThePrimaryLandedAndNeverLoaded() {
    configure("", "");
    send(producer, 0, 0, Event.of(0, 5, 1));
    pipeline.ok("land");
    pipeline.ok("load");
    send(producer, 0, 1, Event.of(1, 2, 1));
    String waiting = pipeline.ok("land").each("files", "file").get(0);
    String kafka =
        TestPipeline.COLUMNS + "kafka: {servers: '" + broker.plain + "', topic: " + topic + "}";
    TestPipeline mirror =
        pipeline.neighbour().configure("mirror: {of: " + pipeline.path("state") + "}\n" + kafka);
    mirror.ok("load");
    mirror.ok("mirror", "promote");

    assertThat(mirror.configure(kafka).run("verify").exits(6).out())
        .contains(waiting, "by the former primary");
    mirror.land(waiting, "");
    mirror.ok("skip", waiting, "--reason", "lost");
    mirror.ok("verify");
  }

  @Test
  @Tag("slow")
  void backlogLargerThanTheHeapLandsOnceThroughKills() {
    useHive();
    int count = 150_000;
    Future<?> last = null;
    String line = "\tPLAY\t2017-01-11T23:00:00Z\t1\t1";
    for (int i = 0; i < count; i++) {
      last =
          producer.send(
              new ProducerRecord<>(
                  topic,
                  i % 3,
                  Event.start(i % 2).toEpochMilli(),
                  null,
                  (i + " ".repeat(1_000) + line).getBytes(UTF_8)));
    }
    producer.flush();
    assertThat(last).isDone();
    pipeline.with("RESTATE_OPTS", "-Xmx96m -Drestate.land.batch-bytes=20000000");

    for (int entries : List.of(2, 5)) {
      try (ChildProcess child = pipeline.start("land")) {
        TestFiles.await(
            "a batch has landed",
            () ->
                !child.isAlive()
                    || TestFiles.files(pipeline.path("state/ledger")).stream()
                            .filter(file -> file.toString().endsWith(".json"))
                            .count()
                        >= entries);
      }
    }
    try (ChildProcess child = pipeline.start("land")) {
      child.end().exits(0);
    }
    pipeline.ok("load", "--route", "direct");

    assertThat(
            pipeline
                .query("SELECT count(*) AS n, count(DISTINCT trim(device_id)) AS different FROM $T")
                .get(0))
        .extracting(JsonNode::asInt)
        .containsExactly(count, count);
  }

  @Test
  void abortedRecordsStayOutAndAnOpenTransactionHoldsUpWaitWhereAnIdlePartitionDoesNot() {
    try (KafkaProducer<byte[], byte[]> transactional =
        broker.producer(Map.of("transactional.id", topic))) {
      transactional.initTransactions();
      transactional.beginTransaction();
      send(transactional, 0, 0, Event.of(0, 3, 1));
      transactional.abortTransaction();
      table.clear();
      transactional.beginTransaction();
      send(transactional, 0, 0, Event.of(0, 4, 1, 4));
      transactional.commitTransaction();
      send(producer, 1, 6, Event.of(6, 2, 1));
      transactional.beginTransaction();
      send(transactional, 0, 1, Event.of(1, 5, 1));
      TestFiles.await(
          "the commit is seen",
          () -> pipeline.ok("land", "--dry-run").each("partitions", "to").get(0).equals("9"));
      pipeline.ok("land");
      pipeline.ok("load");

      assertThat(waitFor(0).exits(6).each("blocked_by", "reason")).containsExactly("kafka");
      assertThat(waitFor(-4).each("blocked_by", "reason")).containsExactly("before-feed");
      transactional.commitTransaction();
    }
    TestFiles.await(
        "the commit is seen", () -> pipeline.ok("land").json().get("records").asInt() == 5);
    assertThat(waitFor(0).exits(6).each("blocked_by", "message"))
        .singleElement()
        .asString()
        .contains("restate load");
    pipeline.ok("load");

    waitFor(0).exits(0);
    pipeline.expect(table);
  }

  @Test
  void partitionThatWasTruncatedAndHasGrownBackIsReportedOnce() {
    send(producer, 0, 0, Event.of(0, 2, 1));
    send(producer, 1, 0, Event.of(0, 2, 2));
    pipeline.ok("land");
    broker.truncate(topic, 0);
    try (KafkaProducer<byte[], byte[]> later = broker.producer(Map.of())) {
      send(later, 0, 1, Event.of(1, 3, 1));
      send(later, 1, 1, Event.of(1, 4, 2));
    }

    CommandResult outcome = pipeline.json("land").exits(3);

    assertThat(outcome.json().get("lost"))
        .hasToString("[{\"partition\":0,\"first\":0,\"last\":1}]");
    assertThat(outcome.json().get("records").asInt()).isEqualTo(5);
    pipeline.ok("land");
  }

  @Test
  void lostOffsetsALostFileANewTopicAndALostLedgerAreEachReported() {
    send(producer, 0, 0, Event.of(0, 2, 1));
    String first = pipeline.ok("land").each("files", "file").get(0);
    send(producer, 0, 1, Event.of(1, 3, 1));
    send(producer, 0, 2, Event.of(2, 4, 1));
    admin(
        admin ->
            admin
                .deleteRecords(
                    Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(5)))
                .all());

    CommandResult outcome = pipeline.json("land").exits(3);
    assertThat(outcome.json().get("lost"))
        .hasToString("[{\"partition\":0,\"first\":2,\"last\":4}]");
    assertThat(outcome.each("files", "process_time"))
        .as("and no empty file hides the gap")
        .containsExactly(Event.period(2));
    pipeline.ok("land");
    assertThat(pipeline.run("status").out()).contains("2 to 4 of partition 0");
    assertThat(pipeline.run("wait", "--event-time", Event.period(1)).exits(6).err())
        .contains("were lost");
    assertThat(pipeline.run("wait", "--event-time", Event.period(3)).err())
        .doesNotContain("were lost");
    pipeline.run("land", "--accept-loss").exits(2).says("--reason");
    pipeline.ok("land", "--accept-loss", "--reason", "they were test traffic");
    assertThat(pipeline.run("wait", "--event-time", Event.period(1)).err())
        .doesNotContain("were lost");
    TestFiles.delete(pipeline.path("landing/" + first));
    assertThat(pipeline.run("verify").exits(6).out())
        .contains("left landing before it was loaded", "2 to 4 of partition 0");

    admin(admin -> admin.deleteTopics(List.of(topic)).all());
    TestFiles.await("the topic is gone", () -> pipeline.run("land").status() == 2);
    broker.create(topic, 1);
    TestFiles.await(
        "the topic is back",
        () -> pipeline.run("land").exits(2).err().contains("another topic of this name"));
    pipeline.ok("land", "--start", "earliest");
    TestFiles.delete(pipeline.path("state"));
    pipeline.run("land").exits(2).says("The ledger has no offsets", "--start");
  }

  @Test
  void recordsThatARestoredLedgerLandsAgainAreKeptOnce() {
    configure("", "source: {archive: move}");
    send(producer, 0, 0, Event.of(0, 3, 1));
    pipeline.ok("land");
    pipeline.ok("load");
    pipeline.backUpState();
    send(producer, 0, 0, Event.of(0, 4, 1));
    send(producer, 1, 1, Event.of(1, 2, 1));
    pipeline.ok("land");
    pipeline.ok("load");
    pipeline.restoreState();
    send(producer, 0, 0, Event.of(0, 5, 2));

    pipeline.ok("land");
    pipeline.run("load").exits(2).says("older than");
    pipeline.ok("adopt", "--take-over");
    pipeline.ok("load");

    pipeline.expect(table);
    pipeline.ok("verify", "--deep");
  }
}
