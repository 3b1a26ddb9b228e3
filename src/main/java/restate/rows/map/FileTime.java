package restate.rows.map;

import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import restate.error.Wording;
import restate.format.record.TypedValue;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.LocalTimeRules;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.TimePattern;
import restate.model.WrittenTime;
import restate.rows.step.BadValueException;
import restate.rows.step.RowStep;

/** Gives a time column from {@code $file} the time that the file's path has. */
final class FileTime {
  private FileTime() {}

  /** Without a pattern in {@code source.time-format}, the time is the start of the period. */
  static RowStep step(
      Column column, int slot, String path, Optional<PeriodId> period, ReadSpec readSpec) {
    try {
      ZonedDateTime time = find(path, period, readSpec);
      TypedValue value =
          column.type().kind() == ColumnType.Kind.DATE
              ? TypedValue.of(TypedValue.Kind.DATE, time.toLocalDate())
              : TypedValue.timestamp(time.toInstant(), false);
      return row -> row.set(slot, value);
    } catch (BadValueException e) {
      return row -> {
        throw new BadValueException(column.name() + " is from $file, and " + e.getMessage());
      };
    }
  }

  private static ZonedDateTime find(String path, Optional<PeriodId> period, ReadSpec readSpec)
      throws BadValueException {
    LocalTimeRules rules = readSpec.read().localTimes();
    ZoneId zone = rules == null ? readSpec.zone() : rules.nameZone();
    TimePattern pattern = TimePattern.of(readSpec.read().timeFormat());
    if (pattern == null) {
      return period
          .orElseThrow(
              () -> new BadValueException("the path has no period; see source.file-pattern"))
          .start(zone)
          .atZone(zone);
    }
    Set<WrittenTime> times = pattern.findIn(path);
    if (times.size() != 1) {
      throw new BadValueException(
          (times.isEmpty() ? "the path has no time" : "the path has several times")
              + " in source.time-format, "
              + Wording.quoted(pattern.text())
              + (times.isEmpty() ? "" : ". Add the text beside the right one to that pattern"));
    }
    WrittenTime time = times.iterator().next();
    if (time.zoneName() != null) {
      throw new BadValueException("the path gives its zone by name; set source.name-zone instead");
    }
    return time.local().atZone(Objects.requireNonNullElse(time.zone(), zone));
  }
}
