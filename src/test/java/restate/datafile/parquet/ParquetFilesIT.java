package restate.datafile.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
  /** Hive reads the first 16 columns, which are not nested, with its vectorized reader. */
  @ParameterizedTest
  @CsvSource({"21, 36, 600", "16, 6, 30000"})
  void hiveReadsEveryTypeWithEitherKindOfTime(int width, int seed, int count) {
    FileSchema schema = new FileSchema(RandomRows.COLUMNS.subList(0, width), FileSchema.NO_PERIOD);
    TestPipeline hive = TestPipeline.create();
    Path ours = SharedHive.newFolder("ours");
    Path theirs = SharedHive.newFolder("theirs");
    List<Row> rows =
        new RandomRows(seed)
            .rows(count).stream()
                .map(row -> new Row(0, row.eventTime(), Arrays.copyOf(row.values(), width)))
                .filter(row -> suitsHivesWriter(Arrays.asList(row.values())))
                .toList();
    for (boolean int96 : List.of(false, true)) {
      try (DataFileWriter file =
          new ParquetFiles(schema, Map.of(), int96)
              .create(TestLocations.of(ours.resolve(int96 + ".parquet")), true)) {
        file.write(RowBatch.of(rows), new PeriodId("2017011200"));
        file.finish();
      }
    }
    hive.query(create(hive.table(), schema, ours));
    hive.query(create(hive.table() + "_copy", schema, theirs));

    JsonNode times =
        hive.query(
            "SELECT cast(at_time AS string) AS t, cast(on_day AS string) AS d FROM "
                + hive.table());
    hive.query("INSERT INTO " + hive.table() + "_copy SELECT * FROM " + hive.table());

    List<Row> twice = Stream.concat(rows.stream(), rows.stream()).toList();
    assertThat(texts(times, "t"))
        .isEqualTo(
            column(rows, "at_time").map(time -> HiveTime.spell((Instant) time)).collect(toSet()));
    assertThat(texts(times, "d"))
        .isEqualTo(column(rows, "on_day").map(Object::toString).collect(toSet()))
        .anyMatch(day -> day.compareTo("1582") < 0);
    List<Row> copied = new ArrayList<>();
    for (FileEntry file : TestLocations.of(theirs).list()) {
      if (!file.name().startsWith(".")) {
        new ParquetFiles(schema, Map.of(), false).read(file, batch -> batch.forEach(copied::add));
      }
    }
    assertThat(Multisets.difference(values(twice), values(copied))).isEmpty();
    assertThat(copied).hasSameSizeAs(twice);
  }

  /** Hive's own writer makes a null of an empty array or map. */
  private static boolean suitsHivesWriter(@Nullable Object value) {
    Object plain = value instanceof Map<?, ?> map ? map.values() : value;
    return !(plain instanceof Collection<?> parts)
        || (!parts.isEmpty() && parts.stream().allMatch(ParquetFilesIT::suitsHivesWriter));
  }

  private static String create(String table, FileSchema schema, Path folder) {
    return String.format(
        Locale.ROOT,
        "CREATE EXTERNAL TABLE %s (%s) STORED AS PARQUET LOCATION %s",
        table,
        schema.columns().stream().map(Quoting::column).collect(joining(", ")),
        Quoting.literal(folder.toUri().toString()));
  }

  private static Set<String> texts(JsonNode result, String name) {
    return result.findValues(name).stream()
        .filter(JsonNode::isTextual)
        .map(JsonNode::asText)
        .collect(toSet());
  }

  private static Stream<Object> column(List<Row> rows, String name) {
    int at = Lists.transform(RandomRows.COLUMNS, Column::name).indexOf(name);
    return rows.stream().map(row -> row.values()[at]).filter(Objects::nonNull);
  }

  private static Multiset<Object> values(List<Row> rows) {
    return rows.stream()
        .map(row -> requireNonNull(RandomRows.comparable(Arrays.asList(row.values()))))
        .collect(toCollection(HashMultiset::create));
  }
}
