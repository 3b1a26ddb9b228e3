package restate.model;

import java.util.Optional;

/** An inclusive range of periods, written {@code P} or {@code P..Q}. */
public record PeriodRange(PeriodId first, PeriodId last) {
  public PeriodRange {
    if (first.compareTo(last) > 0) {
      throw new IllegalArgumentException("it ends before it starts");
    }
  }

  public static PeriodRange parse(String text, PeriodLength length) {
    int dots = text.indexOf("..");
    return dots < 0
        ? new PeriodRange(length.period(text), length.period(text))
        : new PeriodRange(
            length.period(text.substring(0, dots)), length.period(text.substring(dots + 2)));
  }

  /** Returns the range of this period and all later ones. */
  public static PeriodRange from(PeriodId first) {
    return new PeriodRange(
        first, new PeriodId("999912312359".substring(0, first.digits().length())));
  }

  /** Returns true if the range contains the period, or if no range is given. */
  public static boolean allows(Optional<PeriodRange> range, String digits) {
    return range.isEmpty() || range.get().contains(digits);
  }

  public boolean isSingle() {
    return first.equals(last);
  }

  public boolean contains(PeriodId period) {
    return contains(period.digits());
  }

  /** Compares names as text, so it also works for impossible times such as 31 February. */
  boolean contains(String digits) {
    return first.digits().compareTo(digits) <= 0 && digits.compareTo(last.digits()) <= 0;
  }

  @Override
  public String toString() {
    return isSingle() ? first.toString() : first + ".." + last;
  }
}
