package restate.rows.convert;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.BadFileException;
import restate.model.Column;
import restate.model.DateOrder;
import restate.model.Dialect;
import restate.model.PeriodId;
import restate.model.ZoneNames;

/**
 * Detects the order of day and month in one file, when a date first needs it. An hourly file rarely
 * holds more than one date, so a single odd row must not decide for all the others.
 */
final class DateOrderDetector {
  /** The two readings of a date are at least 27 days apart, so only one is this near a period. */
  private static final int NEAR_DAYS = 10;

  /** The rows of a file that spans midnight are within this many days of its period. */
  private static final int ADJACENT_DAYS = 2;

  private final ValueSampler sampler;
  private final Multiset<DateOrder> certain = EnumMultiset.create(DateOrder.class);
  private final Multiset<DateOrder> ambiguousNearPeriod = EnumMultiset.create(DateOrder.class);
  private long certainBesidePeriod;
  private long ambiguous;
  private long ambiguousEventTimes;
  private String certainExample = "";
  private String ambiguousExample = "";
  private boolean surveyed;
  private volatile @Nullable DateOrder order;

  DateOrderDetector(ValueSampler sampler) {
    this.sampler = sampler;
    this.order = sampler.file().settled().map(Dialect::dateOrder).orElse(null);
  }

  /** Returns the order, or refuses the file if it is in doubt. The example is for the message. */
  DateOrder order(String example) {
    if (order == null) {
      if (!surveyed) {
        surveyed = true;
        sampler.visit(
            Long.MAX_VALUE, column -> column.type().isTime() || isEventTime(column), this::see);
      }
      Optional<String> doubt = doubt();
      if (doubt.isPresent()) {
        throw new BadFileException(
            Wording.quoted(ambiguousExample.isEmpty() ? example : ambiguousExample)
                + " could have the day or the month first, and "
                + doubt.get()
                + ". Set source.time-format, such as \"M/d/yyyy H:mm:ss\" or \"d/M/yyyy H:mm:ss\"");
      }
      order = certain.iterator().next();
    }
    return order;
  }

  /**
   * Does the same without reading the file, so any thread may call it. It throws if that is needed.
   */
  DateOrder knownOrder(String example) {
    DateOrder known = order;
    if (known == null) {
      throw new BadFileException("the order of " + example + " is not known yet");
    }
    return known;
  }

  /** Returns the order, or null if no date has needed it. */
  @Nullable DateOrder found() {
    return order;
  }

  private Optional<String> doubt() {
    if (certain.elementSet().size() != 1) {
      return Optional.of(
          certain.isEmpty()
              ? "no date in the file settles it"
              : "the file has dates of both kinds");
    }
    DateOrder shown = certain.iterator().next();
    if (sampler.isLegacy()) {
      return Optional.empty();
    }
    if (fitsPeriod(shown.opposite())
        && ambiguousNearPeriod.count(shown.opposite()) > certainBesidePeriod) {
      return Optional.of(
          "the file's period has it "
              + shown.opposite()
              + ", while "
              + Wording.quoted(certainExample)
              + " is "
              + shown);
    }
    boolean confirmed =
        fitsPeriod(shown)
            && (ValueSampler.isMany(certain.size()) || certainBesidePeriod == certain.size());
    return confirmed || ValueSampler.isEnough(certain.size(), ambiguous)
        ? Optional.empty()
        : Optional.of(
            "too few dates settle it: "
                + Wording.number(certain.size())
                + " of "
                + Wording.number(certain.size() + ambiguous)
                + ", such as "
                + Wording.quoted(certainExample));
  }

  /** Returns true if this order puts most of the ambiguous event times near the period. */
  private boolean fitsPeriod(DateOrder candidate) {
    return 2L * ambiguousNearPeriod.count(candidate) > ambiguousEventTimes;
  }

  /** Counts one value, and returns whether to keep reading. */
  private boolean see(Column column, String text) {
    String time =
        sampler.readSpec().read().localTimes() == null
            ? text
            : ZoneNames.withoutZone(TimeParser.withoutJoiner(TimeParser.respelled(text)));
    Matcher date = TimeParser.YEAR_LAST.matcher(time);
    if (!date.matches()) {
      return true;
    }
    Optional<DateOrder> shown = TimeParser.orderShownBy(date);
    if (shown.isPresent()) {
      certainExample = certain.isEmpty() ? text : certainExample;
      certain.add(shown.get());
      certainBesidePeriod += isWithin(ADJACENT_DAYS, shown.get(), date) ? 1 : 0;
    } else if (TimeParser.needsOrder(date)) {
      ambiguousExample = ambiguous++ == 0 ? text : ambiguousExample;
      if (isEventTime(column)) {
        ambiguousEventTimes++;
        Stream.of(DateOrder.values())
            .filter(candidate -> isWithin(NEAR_DAYS, candidate, date))
            .forEach(ambiguousNearPeriod::add);
      }
    }
    return certain.elementSet().size() < 2;
  }

  private boolean isWithin(int days, DateOrder candidate, Matcher date) {
    try {
      LocalDate day = TimeParser.dateOf(date, candidate);
      PeriodId period = sampler.file().hints().period().orElse(null);
      return period != null
          && Math.abs(ChronoUnit.DAYS.between(period.start().toLocalDate(), day)) <= days;
    } catch (DateTimeException noSuchDay) {
      return false;
    }
  }

  private boolean isEventTime(Column column) {
    return column.name().equals(sampler.readSpec().eventTime());
  }
}
