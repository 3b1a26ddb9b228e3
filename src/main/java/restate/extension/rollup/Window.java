package restate.extension.rollup;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.error.Wording;
import restate.model.Durations;

/**
 * How a rollup groups rows by event time. Lengths are in seconds.
 *
 * @param size the window's length or, for a session, the gap that ends it
 * @param slide the time from one window's start to the next; for a fixed window, its size
 */
record Window(boolean session, long size, long slide) {
  private static final Pattern SHAPE =
      Pattern.compile("(fixed|session|sliding) +(.+?)(?: +every +(.+))?");
  private static final Duration LONGEST = Duration.ofDays(366);
  private static final int MOST_PER_ROW = 1_440;

  static Window parse(String text) {
    Matcher parts = SHAPE.matcher(text);
    if (!parts.matches() || parts.group(1).equals("sliding") == (parts.group(3) == null)) {
      throw new IllegalArgumentException("write fixed 1h, sliding 1h every 15m, or session 30m");
    }
    long size = Durations.parse(parts.group(2)).toSeconds();
    long slide = parts.group(3) == null ? size : Durations.parse(parts.group(3)).toSeconds();
    if (slide < 1 || size > LONGEST.toSeconds() || slide > size) {
      throw new IllegalArgumentException(
          "a window lasts from 1s to 366d, and slides by no more than it lasts");
    }
    Window window = new Window(parts.group(1).equals("session"), size, slide);
    if (window.perRow() > MOST_PER_ROW) {
      throw new IllegalArgumentException(
          "a row can be in at most "
              + Wording.count(MOST_PER_ROW, "window")
              + ", so slide by more");
    }
    return window;
  }

  /** Returns the greatest number of windows that one row can be in. */
  long perRow() {
    return (size + slide - 1) / slide;
  }

  /**
   * Returns the times that a window overlaps if it has rows at these times, or could merge with
   * them.
   */
  Spans reach(Spans rows) {
    return session ? rows.map(start -> start, end -> end + size) : rows;
  }

  /**
   * Returns all the time covered by the windows that overlap these times. A session may cover more.
   */
  Spans cover(Spans times) {
    return session
        ? times
        : times.map(
            start -> (Math.floorDiv(start - size, slide) + 1) * slide,
            end -> Math.floorDiv(end - 1, slide) * slide + size);
  }

  @Override
  public String toString() {
    String length = Durations.format(Duration.ofSeconds(size));
    if (slide != size) {
      return "sliding " + length + " every " + Durations.format(Duration.ofSeconds(slide));
    }
    return (session ? "session " : "fixed ") + length;
  }
}
