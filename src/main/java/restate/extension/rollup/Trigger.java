package restate.extension.rollup;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.model.Durations;

/**
 * An early trigger: it decides when a window that the watermark has not reached emits a pane.
 *
 * @param amount seconds of process time for {@code every}, or rows for {@code after}
 */
record Trigger(Kind kind, long amount, String predicate) {
  static final Trigger EACH = new Trigger(Kind.EACH, 0, "");

  private static final Pattern ROWS = Pattern.compile("after +([1-9][0-9]{0,14}) +rows?");

  /** The kind of trigger, named after its first word in the configuration. */
  enum Kind {
    NONE,
    EACH,
    EVERY,
    AFTER,
    WHEN
  }

  static Trigger parse(String text) {
    Matcher rows = ROWS.matcher(text);
    if (rows.matches()) {
      return new Trigger(Kind.AFTER, Long.parseLong(rows.group(1)), "");
    }
    if (text.startsWith("when ")) {
      return new Trigger(Kind.WHEN, 0, Expressions.check(text.substring("when ".length())));
    }
    if (text.startsWith("every ")) {
      long seconds = Durations.parse(text.substring("every ".length()).strip()).toSeconds();
      return seconds == 0 ? EACH : new Trigger(Kind.EVERY, seconds, "");
    }
    return switch (text) {
      case "each" -> EACH;
      case "none" -> new Trigger(Kind.NONE, 0, "");
      default ->
          throw new IllegalArgumentException(
              "write each, none, every 3h, after 100 rows, or when and a condition");
    };
  }

  @Override
  public String toString() {
    return switch (kind) {
      case NONE, EACH -> kind.name().toLowerCase(Locale.ROOT);
      case EVERY -> "every " + Durations.format(Duration.ofSeconds(amount));
      case AFTER -> "after " + amount + " rows";
      case WHEN -> "when " + predicate;
    };
  }
}
