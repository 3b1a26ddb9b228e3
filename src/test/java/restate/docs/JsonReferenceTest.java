package restate.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static restate.docs.JsonFields.fieldsAt;
import static restate.docs.JsonFields.fieldsOf;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import restate.docs.JsonFields.Field;
import restate.testing.Event;
import restate.testing.GeneratedPage;
import restate.testing.TestPipeline;

/** Makes the page of {@code --json} fields from the records that the commands print. */
class JsonReferenceTest {
  private static final String INTRODUCTION =
      """
      # JSON output

      With `--json`, a command prints its result as one JSON value. Later releases may add fields, but these
      will stay. A `period` and an `hour` are strings such as `"2017011201"`, and a `time` is a string in UTC such as
      `"2017-01-12T01:00:00Z"`. `[]` marks an array.

      A command that fails adds `"error": {"code": "…", "message": "…"}`, with one of the
      [error codes](commands.md#exit-codes). `query` prints an array with an object for each row. Its keys are the
      columns' labels in lower case, binary values are in Base64, and nested values are the text that Hive gives.
      """;

  private static final String ADDS = "It prints the fields of [`load`](#load), and these.";

  private record Section(String introduction, List<Field> fields) {}

  private final Map<String, Section> sections = new LinkedHashMap<>();

  JsonReferenceTest() {
    addWritingCommands();
    addStatus();
    add(
        "wait",
        "The manual lists [the reasons](../scheduling.md#wait-for-an-event-hour).",
        fieldsOf("extension.completeness.Wait$Result"));
    add(
        "completeness",
        "",
        fieldsOf("extension.completeness.Completeness"),
        fieldsAt("backtest", "extension.completeness.Backtest", "Only with `--backtest`."));
    add(
        "history",
        "",
        fieldsOf("command.status.History"),
        field("runs[].delta_version", "number or null", "The Delta version that the run made."));
    add("history --event-time", "", fieldsOf("command.status.HourChanges$HourHistory"));
    add("changes", "", fieldsOf("command.status.HourChanges$Changes"));
    add("rejects", "It prints an array of these.", fieldsOf("command.check.RejectListing$Item"));
    add("verify", "", fieldsOf("command.verify.VerifyResult"));
    add("validate", "", fieldsOf("command.validate.ValidationResult"));
    add("init", "", fieldsOf("command.init.ConfigurationDraft$Result"));
    add(
        "check",
        "With `--rows`, it prints one row on each line instead.",
        fieldsOf("command.check.CheckResult"));
    add("validate", "", fieldsOf("command.validate.ValidationResult"));
    add("doctor", "", fieldsOf("report.Diagnosis"));
    add("local", "", fieldsOf("cli.LocalCommand$State"));
    add("delta convert", "", fieldsOf("extension.delta.DeltaConvert$Result"));
  }

  private void addWritingCommands() {
    add(
        "load",
        "Every command that changes something prints these.",
        fieldsOf("report.RunReport$Summary"),
        fieldsAt("rollups[]", "extension.rollup.RollupResult", "The rollups that the run updated."),
        fieldsAt(
            "exports[]", "extension.export.ExportResult", "The serving tables that it updated."),
        fieldsAt(
            "delta", "extension.delta.DeltaResult", "What it did to the Delta copy, or null."));
    add("reprocess --diff", ADDS, fieldsOf("command.load.DiffResult"));
    add("erase", ADDS, fieldsOf("command.erase.ErasureReceipt$Detail"));
    add("compact", ADDS, fieldsOf("table.CompactionResult"));
    add("expire", ADDS, fieldsOf("command.expire.ExpiryResult"));
    add("land", ADDS, fieldsOf("extension.kafka.LandResult"));
    add(
        "mirror promote",
        ADDS,
        fieldsAt(
            "promoted",
            "ledger.LedgerPosition",
            "Where the old primary's ledger stood when it was last read."));
  }

  private void addStatus() {
    add(
        "status",
        "",
        fieldsOf("command.status.Status"),
        fieldsAt(
            "differences[]",
            "extension.completeness.CompletenessExtension$Difference",
            "What `verify` found, and nothing has repaired."),
        fieldsAt("rollups[]", "extension.rollup.RollupStatus", ""),
        fieldsAt("exports[]", "extension.export.ExportStatus", ""),
        fieldsAt(
            "delta", "extension.delta.DeltaExtension$DeltaStatus", "Null without a Delta copy."),
        fieldsAt("mirror", "extension.mirror.MirrorStatus", "Null unless the table is a mirror."),
        fieldsAt("kafka", "extension.kafka.KafkaExtension$TopicStatus", "Null without a topic."));
    add(
        "Many tables",
        """
        For a folder of configurations, `load` and `status` print `{"tables": [...]}`, in the order of the files' names.
        `load --watch` prints one such entry on a line for each report. An entry has the fields of the command, and these.""",
        field("config", "string", "The configuration file."),
        field("table", "string or null", "Null if the table failed before it had a result."),
        field("error", "object", "Only if the table failed."),
        field("healthy", "boolean", "Only from `status`."),
        fieldsAt(
            "problems[]",
            "command.status.TableHealth$Problem",
            "Only from `status`, gravest first."));
  }

  @Test
  void pageIsUpToDate() {
    StringBuilder page = new StringBuilder(INTRODUCTION);
    sections.forEach(
        (title, section) ->
            page.append("\n## " + title + "\n")
                .append(
                    section.introduction().isEmpty() ? "" : "\n" + section.introduction() + "\n")
                .append(
                    GeneratedPage.table(
                        List.of("Field", "Type", "Meaning"),
                        section.fields().stream().map(Field::cells))));

    GeneratedPage.check("json.md", page.toString());
  }

  @Test
  void commandsPrintOnlyTheFieldsOfTheirSections() {
    TestPipeline pipeline = TestPipeline.inMemory();
    pipeline.land(0, Event.of(0, 1, 1));

    expect(pipeline.ok("load").json(), "load");
    expect(pipeline.ok("reprocess", "--all", "--diff").json(), "load", "reprocess --diff");
    expect(pipeline.ok("status").json(), "status");
    expect(pipeline.ok("status", "--config", ".").json().at("/tables/0"), "status", "Many tables");
    expect(pipeline.ok("history").json(), "history");
    expect(pipeline.ok("changes", "--since-run", "0").json(), "changes");
    expect(pipeline.ok("completeness", "--backtest").json(), "completeness");
    expect(pipeline.ok("validate").json(), "validate");
    expect(pipeline.ok("verify").json(), "verify");
  }

  private void expect(JsonNode printed, String... titles) {
    assertThat(paths("", printed))
        .isNotEmpty()
        .isSubsetOf(
            Stream.of(titles)
                .flatMap(title -> sections.get(title).fields().stream())
                .map(Field::path)
                .toList());
  }

  private static Stream<String> paths(String path, JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().flatMap(element -> paths(path + "[]", element));
    }
    return value
        .propertyStream()
        .flatMap(
            field -> {
              String below = (path.isEmpty() ? "" : path + ".") + field.getKey();
              return Stream.concat(Stream.of(below), paths(below, field.getValue()));
            });
  }

  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only read.
  private void add(String title, String introduction, Stream<Field>... fields) {
    sections.put(title, new Section(introduction, Streams.concat(fields).toList()));
  }

  private static Stream<Field> field(String path, String type, String meaning) {
    return Stream.of(new Field(path, type, meaning));
  }
}
