package restate.model;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * A time as its text gives it.
 *
 * @param zone the offset or region that it states, if any
 * @param zoneName text with a zone's name in it, such as PST, whose meaning is yet to be looked up
 */
public record WrittenTime(LocalDateTime local, @Nullable ZoneId zone, @Nullable String zoneName) {
  public static WrittenTime of(Instant time) {
    return new WrittenTime(LocalDateTime.ofInstant(time, ZoneOffset.UTC), ZoneOffset.UTC, null);
  }

  /** Returns true if the text says nothing of its zone. */
  public boolean isLocal() {
    return zone == null && zoneName == null;
  }

  /** Returns the moment, taking the time as UTC unless it states a zone. */
  public Instant asStated() {
    return local.atZone(zone == null ? ZoneOffset.UTC : zone).toInstant();
  }
}
