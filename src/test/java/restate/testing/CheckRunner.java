package restate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.List;
import restate.storage.Json;

/**
 * Reads one file through {@code restate check}. Expected JSON is written with backticks for quotes.
 */
public final class CheckRunner {
  public static final String TIME = "2017-01-11T21:01:43.588Z";

  private final TestPipeline pipeline;
  private final String columns;
  private String name = "file";

  /** The columns follow an {@code event_time} timestamp, unless they include it. */
  public CheckRunner(Path folder, String columns) {
    this.pipeline = new TestPipeline(folder);
    this.columns =
        "columns: {"
            + (columns.contains("event_time:") ? "" : "event_time: timestamp, ")
            + columns
            + "}\n";
    source("");
  }

  @CanIgnoreReturnValue
  public CheckRunner source(String keys) {
    pipeline.configure(columns + "source: {" + keys + "}");
    return this;
  }

  @CanIgnoreReturnValue
  public CheckRunner named(String fileName) {
    name = fileName;
    return this;
  }

  /** Puts the descriptor of {@link ProtobufSamples} in place, and reads files with it. */
  @CanIgnoreReturnValue
  public CheckRunner protobuf(String otherKeys) {
    TestFiles.write(pipeline.path("events.desc"), ProtobufSamples.DESCRIPTORS.toByteArray());
    return source("protobuf: {descriptor: events.desc, message: shop.Event}, " + otherKeys);
  }

  /** Names the file for this period. */
  @CanIgnoreReturnValue
  public CheckRunner inPeriod(String period) {
    name = "landing/" + period + "-1.txt";
    return this;
  }

  /** Gives the table a ledger that release 0.1.0 began. */
  @CanIgnoreReturnValue
  public CheckRunner begunByFirstRelease() {
    TestFiles.write(
        pipeline.path("state/ledger/000000/000000001.json"),
        "{\"format\":1,\"entry\":{\"type\":\"opened\",\"id\":\"old\"}}");
    return this;
  }

  /** In the text, {@code $T} stands for {@link #TIME}. */
  public CommandResult check(String text) {
    return check(text.replace("$T", TIME).getBytes(UTF_8));
  }

  public CommandResult check(byte[] bytes) {
    TestFiles.write(pipeline.path(name), bytes);
    return pipeline.run("check", "--rows", name);
  }

  /** The rows' values, each row as a JSON array, and with {@code $T} for {@link #TIME}. */
  public static List<String> rows(CommandResult outcome) {
    return outcome
        .exits(0)
        .out()
        .lines()
        .map(
            line ->
                TestFiles.unchecked(() -> Json.MAPPER.readTree(line))
                    .valueStream()
                    .map(JsonNode::toString)
                    .collect(joining(",", "[", "]")))
        .map(
            row ->
                row.replace('"' + TIME + '"', "$T").replaceAll("(?<!\\\\)\"|(?<=\\\\\\\\)\"", "`"))
        .toList();
  }

  public List<String> rows(String text) {
    return rows(check(text));
  }

  public List<String> rows(byte[] bytes) {
    return rows(check(bytes));
  }

  /** The report on the file that was checked last. */
  public JsonNode report() {
    return pipeline.json("check", name).json().at("/files/0");
  }
}
