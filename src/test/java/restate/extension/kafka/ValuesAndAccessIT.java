package restate.extension.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class ValuesAndAccessIT extends KafkaPipeline {
  @Test
  void valuesOfEveryKindAreRowsOrRejectsAndALateSchemaMendsItsRecords() throws IOException {
    configure(", schemas: schemas", "source: {max-rejects: 9}");
    Schema known =
        SchemaBuilder.record("A")
            .fields()
            .requiredString("device_id")
            .requiredLong("event_time")
            .endRecord();
    Schema late =
        SchemaBuilder.record("B")
            .fields()
            .requiredString("device_id")
            .requiredLong("event_time")
            .endRecord();
    TestFiles.write(pipeline.path("schemas/a.avsc"), known.toString());
    List<byte[]> values = new ArrayList<>();
    for (Schema schema : List.of(known, late)) {
      values.add(
          new BinaryMessageEncoder<GenericRecord>(GenericData.get(), schema)
              .encode(
                  new GenericRecordBuilder(schema)
                      .set("device_id", schema.getName())
                      .set("event_time", 1_484_175_600_000L)
                      .build())
              .array());
    }
    Stream.of(
            "{\n \"device_id\": \"json\",\n \"event_time\": \"2017-01-11T23:00:00Z\"\n}",
            "\"two\nlines, quoted\",PLAY,2017-01-11T23:00:00Z,1,2\n",
            "csv,PLAY,2017-01-11T23:00:00Z,1,2",
            "{\"device_id\": ",
            "bad,PLAY,yesterday,1,2")
        .forEach(text -> values.add(text.getBytes(UTF_8)));
    values.addAll(Arrays.asList(null, new byte[] {0, -1, -2}, Arrays.copyOf(values.get(0), 12)));
    values.forEach(
        value ->
            TestFiles.unchecked(
                () ->
                    producer
                        .send(
                            new ProducerRecord<>(
                                topic, 2, Event.start(0).toEpochMilli(), null, value))
                        .get()));
    pipeline.ok("land");
    TestFiles.delete(pipeline.path("schemas/a.avsc"));
    pipeline.ok("load");

    assertThat(pipeline.ok("rejects").json().findValuesAsText("reason"))
        .satisfiesExactly(
            reason -> assertThat(reason).startsWith("partition 2, offset 1: no record schema"),
            reason ->
                assertThat(reason).startsWith("partition 2, offset 5:").contains("not valid JSON"),
            reason -> assertThat(reason).startsWith("partition 2, offset 6:").contains("yesterday"),
            reason -> assertThat(reason).isEqualTo("partition 2, offset 7: it has no value"),
            reason ->
                assertThat(reason).startsWith("partition 2, offset 8: its value is not UTF-8"),
            reason ->
                assertThat(reason)
                    .startsWith("partition 2, offset 9:")
                    .contains("truncated or corrupt"));
    TestFiles.write(pipeline.path("schemas/b.avsc"), late.toString());
    pipeline.ok("reprocess", "--process-time", Event.period(0));
    assertThat(pipeline.query("SELECT device_id FROM $T").findValuesAsText("device_id"))
        .containsExactlyInAnyOrder("A", "B", "json", "two\nlines, quoted", "csv");
    pipeline.ok("verify");
  }

  @Test
  void clientPropertiesReachABrokerBehindTlsAndSaslAndAStartCanBeChosen() {
    send(producer, 0, 0, Event.of(0, 2, 1));
    send(producer, 0, 1, Event.of(1, 3, 1));
    TestFiles.write(
        pipeline.path("client.properties"),
        "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nssl.truststore.location="
            + broker.store
            + "\nssl.truststore.password="
            + Broker.PASSWORD);
    String yaml =
        TestPipeline.COLUMNS
            + "kafka:\n  servers: "
            + broker.secured
            + "\n  topic: "
            + topic
            + "\n  properties-file: client.properties\n  properties:\n"
            + "    sasl.jaas.config: org.apache.kafka.common.security.plain.PlainLoginModule required username=\"etl\" password=\"SECRET\";\n";

    assertThat(
            pipeline
                .configure(yaml.replace("SECRET", "wrong-secret"))
                .run("land", "-v")
                .exits(4)
                .says("credentials")
                .err())
        .doesNotContain("wrong-secret");
    assertThat(
            pipeline
                .configure(yaml.replace("SECRET", Broker.PASSWORD))
                .ok("land", "--start", Event.period(1))
                .json()
                .get("records")
                .asInt())
        .isEqualTo(3);
  }

  @Test
  void presentPeriodIsLeftOutOfEstimatesAndAWrongClockOpensNoLaterOne() {
    send(producer, 0, 0, Event.of(0, 2, 1));
    send(producer, 0, 20, Event.of(1, 1, 1));
    pipeline.at("2017-01-12T01:10:00Z");

    assertThat(pipeline.ok("land").each("files", "process_time"))
        .containsExactly(Event.period(0), Event.period(1));
    pipeline.ok("load");
    assertThat(pipeline.ok("completeness").json().get("as_of").asText()).isEqualTo(Event.period(0));
    pipeline.at("2017-01-12T02:00:00Z").ok("land");
    assertThat(pipeline.ok("completeness").json().get("as_of").asText()).isEqualTo(Event.period(1));
  }
}
