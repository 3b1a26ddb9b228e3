package restate.extension.metrics;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Every gauge that restate reports. The exporters and the reference page are made from this. */
enum Metric {
  RUN_END_TIMESTAMP_SECONDS(Group.RUN, "When the last run ended."),
  RUN_DURATION_SECONDS(Group.RUN, "How long the last run took."),
  RUN_EXIT_CODE(Group.RUN, "The last run's exit code."),
  RUN_ROWS_READ(Group.RUN, "Records in the periods that the last run wrote, counted whole."),
  RUN_ROWS_LOADED(Group.RUN, "Rows in the periods that the last run wrote."),
  RUN_ROWS_REJECTED(Group.RUN, "Bad rows in the periods that the last run wrote or refused."),
  RUN_ROWS_DROPPED(Group.RUN, "Records that source.drop left out in the last run."),
  RUN_ROWS_DUPLICATE(Group.RUN, "Records that unique left out in the last run."),
  RUN_ROWS_EXPIRED(Group.RUN, "Rows of the last run that were before the retention cut-off."),
  RUN_PERIODS_LOADED(Group.RUN, "Periods that the last run wrote."),
  RUN_PERIODS_REFUSED(Group.RUN, "Periods that the last run refused."),

  COMMAND_END_TIMESTAMP_SECONDS(Group.COMMAND, "command", "When this command last ended."),
  COMMAND_EXIT_CODE(Group.COMMAND, "command", "The exit code with which this command last ended."),

  ROWS(Group.TABLE, "Rows in the table."),
  GAPS(Group.TABLE, "Periods that are missing between two loaded ones."),
  REFUSED_PERIODS(Group.TABLE, "Periods whose refusal still stands."),
  REFUSED_FILES(Group.TABLE, "Refused files that have rows, under a name that no load takes."),
  PENDING_PERIODS(Group.TABLE, "Periods that are loaded in part, because a file is pending."),
  UNFINISHED_PERIODS(Group.TABLE, "Periods whose change is unfinished."),
  UNFINISHED_UPKEEP(Group.TABLE, "Erasures, expiries, compactions and copies that are unfinished."),
  DIFFERENCES(Group.TABLE, "Differences that verify has found, and that nothing has mended."),
  WATERMARK_TIMESTAMP_SECONDS(Group.TABLE, "The watermark, once there is one."),
  WATERMARK_LAG_SECONDS(Group.TABLE, "How far the watermark was behind the clock at this report."),

  LOW_VOLUME(Group.HOURS, "Recent event hours with far fewer rows than usual."),
  HOUR_ROWS(Group.HOURS, "lag", "Rows so far in the event hour at this lag."),
  HOUR_USUAL_ROWS(Group.HOURS, "lag", "The usual final size of such an hour."),
  HOUR_COMPLETE_RATIO(Group.HOURS, "lag", "The share of the hour's rows that has arrived."),
  HOUR_LOW_VOLUME(Group.HOURS, "lag", "1 if the hour has far fewer rows than usual."),

  MISSING_SENDERS(Group.SENDERS, "Senders whose rows are overdue."),
  SENDER_MISSING_SINCE_TIMESTAMP_SECONDS(
      Group.SENDERS, "sender", "The start of the first period that lacks this sender's rows."),
  SENDER_MISSING_RATIO(Group.SENDERS, "sender", "This sender's usual share of those periods.");

  static final String PREFIX = "restate_";

  /** Gauges that are worked out together. A report that lacks a group leaves its last values. */
  enum Group {
    RUN,
    COMMAND,
    TABLE,
    HOURS,
    SENDERS
  }

  private final Group group;
  private final @Nullable String label;
  private final String help;

  Metric(Group group, String help) {
    this(group, null, help);
  }

  Metric(Group group, @Nullable String label, String help) {
    this.group = group;
    this.label = label;
    this.help = help;
  }

  /** Returns its name, which apart from the prefix is the same in Prometheus and Graphite. */
  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  Group group() {
    return group;
  }

  /** Returns the label that tells its series of one table apart, if it has several. */
  @Nullable String label() {
    return label;
  }

  String help() {
    return help;
  }
}
