package restate.datafile.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.datafile.DataFileWriter;
import restate.datafile.FileSchema;
import restate.model.Column;
import restate.model.HiveTime;
import restate.model.PeriodId;
import restate.model.Row;
import restate.model.RowBatch;
import restate.sql.Quoting;
import restate.storage.FileEntry;
import restate.testing.SharedHive;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** Has the real Hive read restate's files, and write the same rows for restate to read. */
@Tag("slow")
class ParquetFilesIT {
  private static final FileSchema SCHEMA = new FileSchema(RandomRows.COLUMNS, FileSchema.NO_PERIOD);

  @Test
  void hiveReadsEveryTypeWithEitherKindOfTime() {
    TestPipeline hive = TestPipeline.create();
    Path ours = SharedHive.newFolder("ours");
    Path theirs = SharedHive.newFolder("theirs");
    List<Row> rows =
        new RandomRows(36)
            .rows(600).stream()
                .filter(row -> suitsHivesWriter(Arrays.asList(row.values())))
                .toList();
    for (boolean int96 : List.of(false, true)) {
      try (DataFileWriter file =
          new ParquetFiles(SCHEMA, Map.of(), int96)
              .create(TestLocations.of(ours.resolve(int96 + ".parquet")), true)) {
        file.write(RowBatch.of(rows), new PeriodId("2017011200"));
        file.finish();
      }
    }
    hive.query(create(hive.table(), ours));
    hive.query(create(hive.table() + "_copy", theirs));

    JsonNode times =
        hive.query(
            "SELECT cast(at_time AS string) AS t, cast(on_day AS string) AS d FROM "
                + hive.table());
    hive.query("INSERT INTO " + hive.table() + "_copy SELECT * FROM " + hive.table());

    List<Row> twice = Stream.concat(rows.stream(), rows.stream()).toList();
    assertThat(texts(times, "t"))
        .containsExactlyInAnyOrderElementsOf(
            column(twice, "at_time").map(time -> HiveTime.spell((Instant) time)).toList());
    assertThat(texts(times, "d"))
        .containsExactlyInAnyOrderElementsOf(column(twice, "on_day").map(Object::toString).toList())
        .anyMatch(day -> day.compareTo("1582") < 0);
    List<Row> copied = new ArrayList<>();
    for (FileEntry file : TestLocations.of(theirs).list()) {
      if (!file.name().startsWith(".")) {
        new ParquetFiles(SCHEMA, Map.of(), false)
            .read(file, Instant.EPOCH, batch -> batch.forEach(copied::add));
      }
    }
    assertThat(values(copied)).containsExactlyInAnyOrderElementsOf(values(twice));
  }

  /** Hive's own writer makes a null of an empty array or map. */
  private static boolean suitsHivesWriter(@Nullable Object value) {
    Object plain = value instanceof Map<?, ?> map ? map.values() : value;
    return !(plain instanceof Collection<?> parts)
        || (!parts.isEmpty() && parts.stream().allMatch(ParquetFilesIT::suitsHivesWriter));
  }

  private static String create(String table, Path folder) {
    return "CREATE EXTERNAL TABLE %s (%s) STORED AS PARQUET LOCATION %s"
        .formatted(
            table,
            SCHEMA.columns().stream().map(Quoting::column).collect(joining(", ")),
            Quoting.literal(folder.toUri().toString()));
  }

  private static List<String> texts(JsonNode result, String name) {
    return result.findValues(name).stream()
        .filter(JsonNode::isTextual)
        .map(JsonNode::asText)
        .toList();
  }

  private static Stream<Object> column(List<Row> rows, String name) {
    int at = Lists.transform(SCHEMA.columns(), Column::name).indexOf(name);
    return rows.stream().map(row -> row.values()[at]).filter(Objects::nonNull);
  }

  private static List<Object> values(List<Row> rows) {
    return rows.stream()
        .map(row -> requireNonNull(RandomRows.comparable(Arrays.asList(row.values()))))
        .toList();
  }
}
