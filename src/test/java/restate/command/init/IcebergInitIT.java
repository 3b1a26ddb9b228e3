package restate.command.init;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import restate.model.TableName;
import restate.testing.CommandResult;
import restate.testing.IcebergSite;
import restate.testing.TestPipeline;

class IcebergInitIT {
  private final TestPipeline pipeline = TestPipeline.onIceberg();

  @Test
  void feedIsDraftedAndLoadedWithNoServer() {
    pipeline.land("2017011200.json", "{\"at\": \"2017-01-11T23:00:00Z\", \"o\": {\"n\": [1]}}\n");

    assertThat(init("--layout", "iceberg", "landing").get("text").asText())
        .contains("layout: iceberg")
        .doesNotContain("route", "replace", "Hive", "hive", "time: yyyy");

    assertThat(pipeline.ok("load", "--config", "new.yaml").each("periods", "rows"))
        .containsExactly("1");
  }

  @Test
  void existingTableGivesItsColumnsAndTheTimeOfItsPartitions() {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "event_time", Types.TimestampType.withoutZone()),
            Types.NestedField.optional(2, "received", Types.TimestampType.withZone()));
    pipeline.configure(
        "iceberg: {catalog: {type: jdbc, uri: 'jdbc:sqlite:lake.db', warehouse: lake}}");
    try (IcebergSite site = pipeline.iceberg()) {
      PartitionSpec spec = PartitionSpec.builderFor(schema).day("received").build();
      site.session()
          .create(TableName.parse("web.clicks"), schema, spec, Optional.empty(), Map.of());
    }
    pipeline.land("2017011200.txt", "2017-01-11T22:00:00Z\t2017-01-11T23:00:00Z\n");

    JsonNode draft =
        init(
            "--table=web.clicks",
            "--grain=day",
            "--catalog=type=jdbc",
            "--catalog=uri=jdbc:sqlite:lake.db",
            "--catalog=warehouse=lake");

    assertThat(draft.get("text").asText()).contains("event-time: received", "grain: day");
    assertThat(pipeline.ok("load", "--config", "new.yaml").each("periods", "rows"))
        .containsExactly("1");
  }

  @Test
  void mistakenFlagsAreRefusedAndNothingIsWritten() {
    refused("--layout=iceberg", "--table=absent").says("There is no table", "--catalog");
    refused("--layout=acid", "--catalog=type=rest").says("Leave --layout out");
    refused("--catalog=type=rest").says("needs a uri");
    assertThat(refused("--catalog=token=pw1").says("token-env").err()).doesNotContain("pw1");
    assertThat(pipeline.path("new.yaml")).doesNotExist();
  }

  @CanIgnoreReturnValue
  private CommandResult refused(String... flags) {
    return pipeline.run(command(flags)).exits(2);
  }

  private JsonNode init(String... flags) {
    return pipeline.ok(command(flags)).json();
  }

  private static String[] command(String... flags) {
    return Stream.concat(Stream.of("init", "--config=new.yaml"), Stream.of(flags))
        .toArray(String[]::new);
  }
}
