package restate.format.avro;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.testing.CheckRunner;
import restate.testing.TestFiles;
import restate.testing.TestLocations;

/** A schema that Java's reflection wrote names the class that each string stood for. */
class JavaClassTest {
  private static final Schema SCHEMA =
      new Schema.Parser()
          .parse(
              """
              {"type": "record", "name": "e", "fields": [
                {"name": "event_time", "type": "string"},
                {"name": "links", "type": {"type": "array", "items": {"type": "string", "java-class": "java.net.URI"}}},
                {"name": "prices", "type": {"type": "map", "java-key-class": "java.net.URI",
                  "values": ["null", {"type": "string", "java-class": "java.math.BigDecimal"}]}}]}
              """);

  @TempDir Path folder;

  @Test
  void stringsStayTextWhenTheyAreReadAndWhenTheyAreCopied() throws IOException {
    ByteArrayOutputStream original = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(SCHEMA))) {
      writer
          .create(SCHEMA, original)
          .append(
              new GenericRecordBuilder(SCHEMA)
                  .set("event_time", CheckRunner.TIME)
                  .set("links", List.of("urn:a"))
                  .set("prices", Map.of("k", "1e3"))
                  .build());
    }
    CheckRunner checker =
        new CheckRunner(folder, "links: 'array<string>', prices: 'map<string,string>'");
    String row = "[$T,[`urn:a`],{`k`:`1e3`}]";
    assertThat(checker.rows(original.toByteArray())).containsExactly(row);

    Path path = TestFiles.write(folder.resolve("original"), original.toByteArray());
    ByteArrayOutputStream copy = new ByteArrayOutputStream();
    try (AvroFile file =
        AvroFile.open(InputFile.of(TestLocations.of(path).statExisting(), ReadHints.NONE))) {
      file.copy(copy, (record, number) -> true);
    }
    assertThat(checker.rows(copy.toByteArray())).containsExactly(row);
  }
}
