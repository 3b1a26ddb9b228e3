package restate.command.init;

import static java.util.Objects.requireNonNull;
import static restate.rows.infer.TypeInference.OBJECT_ID;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import restate.model.ColumnType;
import restate.rows.infer.ColumnNames;

/** Turns a sample's fields into the columns of a configuration. */
final class ColumnDrafts {
  /** The fields of an Application Load Balancer's log, which has no header. */
  private static final List<String> LOAD_BALANCER =
      Splitter.on(' ')
          .splitToList(
              "type time elb client_port target_port request_processing_time target_processing_time response_processing_time elb_status_code"
                  + " target_status_code received_bytes sent_bytes request user_agent ssl_cipher ssl_protocol target_group_arn trace_id domain_name"
                  + " chosen_cert_arn matched_rule_priority request_creation_time actions_executed redirect_url error_reason target_port_list"
                  + " target_status_code_list classification classification_reason conn_trace_id");

  private static final String PROTOCOL = "https?|h2|grpcs|wss?";
  private static final int FEWEST_LOAD_BALANCER_FIELDS = 25;
  private static final ColumnType TIMESTAMP = ColumnType.of(ColumnType.Kind.TIMESTAMP);

  private final FeedSample sample;
  private final ColumnNames names;
  private final Map<String, Draft> columns = new LinkedHashMap<>();
  private final Map<String, String> columnOfField = new HashMap<>();
  private final boolean loadBalancer;
  private final String eventColumn;

  /** A column. Its source is the key {@code from} or {@code join} in YAML, or is empty. */
  private record Draft(ColumnType type, String source, String remark, boolean isGuess) {
    String yaml() {
      return source.isEmpty()
          ? ConfigurationDraft.scalar(type.toString())
          : "{type: " + ConfigurationDraft.inFlow(type.toString()) + ", " + source + "}";
    }
  }

  /**
   * Names and types the columns.
   *
   * @param timeName the name for the event-time column, if no field gives it one
   * @param isTime whether a field holds times in the event time's own format
   */
  ColumnDrafts(FeedSample sample, EventTime time, String timeName, Predicate<String> isTime) {
    this.sample = sample;
    List<FeedSample.Field> fields = sample.fields();
    this.loadBalancer =
        !sample.isNamed()
            && fields.size() >= FEWEST_LOAD_BALANCER_FIELDS
            && sample.allKept().stream()
                .allMatch(record -> String.valueOf(record.get("column_1")).matches(PROTOCOL));
    this.names = new ColumnNames(fields.stream().map(FeedSample.Field::name).toList());
    for (FeedSample.Field field : fields) {
      boolean isEventTime = time.field().equals(Optional.of(field.name()));
      boolean takesTimeName = isEventTime && !sample.isNamed() && !loadBalancer;
      String name = unused(takesTimeName ? timeName : nameOf(field.name()));
      boolean matches = !sample.isNamed() || names.matches(field.name(), name);
      String source = matches ? "" : from(List.of(field.name()));
      columnOfField.put(field.name(), name);
      columns.put(
          name,
          field.type().wraps(OBJECT_ID)
              ? new Draft(
                  ColumnType.STRING, from(List.of(field.name() + "." + OBJECT_ID)), "", false)
              : typed(field, source, isEventTime, time, isTime));
    }
    this.eventColumn =
        time.field().map(columnOfField::get).orElseGet(() -> addEventTime(time, timeName));
  }

  String eventColumn() {
    return eventColumn;
  }

  /** Adds a column that keeps the fields which the sample did not show. */
  void addRest() {
    String remark = "fields that appear later, as JSON; without it they are rejects";
    columns.put(unused("rest"), new Draft(ColumnType.STRING, "from: $rest", remark, false));
  }

  void writeTo(ConfigurationDraft draft) {
    draft.section(
        "columns",
        sample.isNamed()
            ? "matched to fields by name"
            : loadBalancer
                ? "in file order, as an Application Load Balancer writes them"
                : "in file order; no header names them, so rename them");
    columns.forEach(
        (name, column) ->
            draft.setYaml("  " + name, column.yaml(), column.remark(), column.isGuess()));
  }

  /** Returns the column that has one of these fields, and offers one if the field is nested. */
  String offerColumn(ConfigurationDraft draft, List<List<String>> alternatives) {
    List<String> path = alternatives.get(0).stream().filter(key -> !key.equals(OBJECT_ID)).toList();
    if (path.size() == 1) {
      return requireNonNull(columnOfField.get(path.get(0)));
    }
    // DynamoDB puts each value below a letter for its type.
    int last = path.size() - 1;
    String name = unused(nameOf(path.get(path.get(last).matches("[SNB]") ? last - 1 : last)));
    String source = from(Lists.transform(alternatives, keys -> String.join(".", keys)));
    draft.offer(
        "  " + name + ": " + new Draft(ColumnType.STRING, source, "", false).yaml(), "for unique");
    return name;
  }

  private static String from(List<String> paths) {
    return "from: "
        + (paths.size() == 1
            ? ConfigurationDraft.inFlow(paths.get(0))
            : ConfigurationDraft.list(paths));
  }

  private static Draft typed(
      FeedSample.Field field,
      String source,
      boolean isEventTime,
      EventTime time,
      Predicate<String> isTime) {
    ColumnType type = field.type().type();
    if (isEventTime && time.filled() == 0 && !type.isTime()) {
      return new Draft(TIMESTAMP, source, "its form may need source.time-format", true);
    }
    if (!type.isTime() && (isEventTime || isTime.test(field.name()))) {
      return new Draft(TIMESTAMP, source, "", false);
    }
    return new Draft(
        type, source, field.type().doubt().orElse(""), field.type().doubt().isPresent());
  }

  private String addEventTime(EventTime time, String timeName) {
    List<String> paths = time.spelledPaths();
    String source = time.joined() ? "join: " + ConfigurationDraft.list(paths) : from(paths);
    // A field of that name, which needs only a zone or the like, stays the event time's column.
    boolean replaces =
        time.joined() && sample.isNamed() && timeName.equals(columnOfField.get(paths.get(0)));
    String name = replaces ? timeName : unused(timeName);
    columns.put(name, new Draft(TIMESTAMP, source, "", false));
    return name;
  }

  private String nameOf(String field) {
    return loadBalancer && columns.size() < LOAD_BALANCER.size()
        ? LOAD_BALANCER.get(columns.size())
        : names.nameOf(field, columns.size() + 1);
  }

  private String unused(String wanted) {
    return names.unused(wanted, columns::containsKey);
  }
}
