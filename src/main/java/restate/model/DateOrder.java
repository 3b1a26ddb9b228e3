package restate.model;

import java.time.DateTimeException;
import java.time.LocalDate;

/** Which of day and month comes first in a date whose year is last. */
public enum DateOrder {
  DAY_FIRST,
  MONTH_FIRST;

  public DateOrder opposite() {
    return this == DAY_FIRST ? MONTH_FIRST : DAY_FIRST;
  }

  /** Returns the date, or throws a {@link DateTimeException} if there is no such day. */
  public LocalDate date(int first, int second, int year) {
    return this == DAY_FIRST
        ? LocalDate.of(year, second, first)
        : LocalDate.of(year, first, second);
  }

  @Override
  public String toString() {
    return this == DAY_FIRST ? "day first" : "month first";
  }
}
