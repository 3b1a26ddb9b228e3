package restate.extension.kafka;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import restate.testing.Event;
import restate.testing.ProtobufSamples;
import restate.testing.TestFiles;

/** A topic whose values are in Confluent's wire format. */
abstract class ConfluentPipeline extends KafkaPipeline {
  static final String AVRO_SCHEMA =
      """
      {"type":"record","name":"E","fields":[{"name":"event_time","type":"long"},{"name":"note","type":"string"}]}""";

  static final String PROTOBUF_EVENT = "event_time { seconds: 1484175600 } note: 'protobuf'";

  void configureValues(String kafka, String source) {
    pipeline.configure(
        "columns: {event_time: timestamp, note: string, rest: {type: string, from: $rest}}\n"
            + "kafka: {servers: '"
            + broker.plain
            + "', topic: "
            + topic
            + ", "
            + kafka
            + "}\nsource: {"
            + source
            + "}");
  }

  static byte[] avro(String note) {
    return TestFiles.unchecked(
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          BinaryEncoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
          out.writeLong(1_484_175_600L);
          out.writeString(note);
          return bytes.toByteArray();
        });
  }

  /** The message follows its position in the schema: one index, which is 1, both as zigzag. */
  static byte[] protobuf() {
    return Bytes.concat(new byte[] {2, 2}, ProtobufSamples.event(PROTOBUF_EVENT).toByteArray());
  }

  void sendFramed(int schemaId, byte[] payload) {
    sendValue(
        ByteBuffer.allocate(5 + payload.length)
            .put((byte) 0)
            .putInt(schemaId)
            .put(payload)
            .array());
  }

  void sendValue(byte[] value, Header... headers) {
    long time = Event.start(0).toEpochMilli();
    TestFiles.unchecked(
        () ->
            producer
                .send(new ProducerRecord<>(topic, 0, time, null, value, List.of(headers)))
                .get());
  }

  List<String> notes() {
    return pipeline
        .run("check", "--rows", "landing")
        .exits(0)
        .out()
        .lines()
        .map(row -> row.replaceFirst(".*\"note\":\"([^\"]*).*", "$1"))
        .toList();
  }
}
