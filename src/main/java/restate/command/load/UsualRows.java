package restate.command.load;

import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import restate.model.PeriodId;
import restate.model.PeriodLength;

/**
 * Works out how many rows a period usually has, from like periods only: a night is compared with
 * nights, and a weekend with weekends. Without such periods there is no answer.
 *
 * @param rows gives the rows of a period that has been loaded
 */
record UsualRows(PeriodLength length, Function<PeriodId, Optional<Long>> rows) {
  private static final int WEEKS = 5;
  private static final int DAYS = 6;

  Optional<Long> of(PeriodId period) {
    LocalDateTime start = period.start();
    Stream<LocalDateTime> weeks = IntStream.rangeClosed(1, WEEKS).mapToObj(start::minusWeeks);
    Stream<LocalDateTime> days = IntStream.rangeClosed(1, DAYS).mapToObj(start::minusDays);
    return lowerMedian(rowsAt(weeks))
        .or(() -> lowerMedian(rowsAt(days.filter(day -> isWeekend(day) == isWeekend(start)))))
        .or(() -> ofSteadyDay(start));
  }

  /** A feed that has been steady around the clock shows no rhythm to allow for. */
  private Optional<Long> ofSteadyDay(LocalDateTime start) {
    List<Long> day =
        length.equals(PeriodLength.DAY)
            ? List.of()
            : rowsAt(IntStream.rangeClosed(1, 24).mapToObj(start::minusHours));
    return day.size() == 24 && 2 * day.get(0) >= day.get(23)
        ? Optional.of(day.get(0))
        : Optional.empty();
  }

  private List<Long> rowsAt(Stream<LocalDateTime> starts) {
    return starts
        .filter(start -> start.getYear() > 0)
        .map(start -> length.containing(start.toInstant(ZoneOffset.UTC), ZoneOffset.UTC))
        .flatMap(period -> rows.apply(period).stream())
        .sorted()
        .toList();
  }

  /** Of two middle values this takes the lower, so that one spike raises no alarm. */
  private static Optional<Long> lowerMedian(List<Long> sorted) {
    return sorted.isEmpty() ? Optional.empty() : Optional.of(sorted.get((sorted.size() - 1) / 2));
  }

  private static boolean isWeekend(LocalDateTime time) {
    return time.getDayOfWeek().compareTo(DayOfWeek.FRIDAY) > 0;
  }
}
