package restate.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.format.BatchReader;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.record.RawRecord;
import restate.storage.Json;
import restate.testing.TestLocations;

/** Nested values that are put together from their columns must be those that were written. */
class ParquetColumnTest {
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          """
          message e {
            repeated group a { optional int32 x; repeated group b { repeated int32 y; required int32 z; } }
            optional group c { optional group d { optional int32 x; } repeated int32 y; }
            repeated int32 e; }
          """);

  @TempDir Path folder;

  @Test
  void everyRecordComesBackAsItWasWritten() throws IOException {
    Random random = new Random(1);
    Path file = folder.resolve("file");
    List<String> written = new ArrayList<>();
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(SCHEMA)
            .withPageRowCountLimit(700)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .build()) {
      // This many records make more than one batch.
      for (int row = 0; row < 20_000; row++) {
        Group record = new SimpleGroup(SCHEMA);
        written.add(Json.text(fill(record, random)));
        writer.write(record);
      }
    }
    List<String> read = new ArrayList<>();
    try (RawRecordReader records =
        ParquetReader.open(
            new ParquetFormat(),
            InputFile.of(TestLocations.of(file).stat().orElseThrow(), ReadHints.NONE))) {
      for (RawRecord record; (record = records.next()) != null; ) {
        read.add(record.raw().get());
      }
    }
    assertThat(read).isEqualTo(written);
  }

  private static Map<String, @Nullable Object> fill(Group group, Random random) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (Type field : group.getType().getFields()) {
      boolean repeated = field.isRepetition(Type.Repetition.REPEATED);
      List<Object> values = new ArrayList<>();
      for (int left =
              field.isRepetition(Type.Repetition.REQUIRED) ? 1 : random.nextInt(repeated ? 3 : 2);
          left > 0;
          left--) {
        int number = random.nextInt(100);
        if (field.isPrimitive()) {
          group.add(field.getName(), number);
        }
        values.add(field.isPrimitive() ? number : fill(group.addGroup(field.getName()), random));
      }
      fields.put(field.getName(), repeated ? values : Iterables.getFirst(values, null));
    }
    return fields;
  }

  @Test
  void batchWeighsEachUseOfADictionaryEntry() throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message e { required binary s; }");
    Path file = folder.resolve("file");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema).build()) {
      for (int row = 0; row < 100; row++) {
        writer.write(new SimpleGroup(schema).append("s", "x".repeat(10_000)));
      }
    }
    try (ParquetReader reader =
        ParquetReader.open(
            new ParquetFormat(),
            InputFile.of(TestLocations.of(file).stat().orElseThrow(), ReadHints.NONE))) {
      BatchReader.Batch batch = reader.readBatch(100);
      assertThat(batch.arena().size()).isEqualTo(10_000);
      assertThat(batch.weight()).isGreaterThan(1_000_000);
    }
  }
}
