package restate.command.init;

import com.google.common.math.IntMath;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.command.init.NamePatterns.Proposal;
import restate.config.FilePattern;
import restate.model.PeriodId;
import restate.model.PeriodLength;

/** Chooses among {@link NamePatterns} by the files that each fits and the times of their rows. */
final class FileNaming {
  private static final int PATHS_PROPOSING = 12;
  private static final int PATHS_TRIED = 2_000;
  private static final int SHORTEST_PERIOD_MINUTES = 5;

  /** The distances from a period to its rows that count as near, as late, and as conceivable. */
  private static final List<Duration> DISTANCES =
      Stream.of(3, 20, 400).map(Duration::ofDays).toList();

  private final SourceKeys given;
  private final List<Fit> fits = new ArrayList<>();

  /** A proposal, with the periods that it gives to the paths that it fits. */
  private record Fit(Proposal proposal, FilePattern pattern, Set<PeriodId> periods, int files) {
    Optional<PeriodId> periodOf(String path) {
      return FileNaming.periodOf(pattern, proposal.period(), path);
    }

    /** Returns how long after the start of its period the median file's median row happened. */
    Optional<Duration> lead(Map<String, Instant> medians) {
      List<Duration> leads = new ArrayList<>();
      for (Map.Entry<String, Instant> file : medians.entrySet()) {
        periodOf(file.getKey())
            .ifPresent(
                period ->
                    leads.add(Duration.between(period.start(ZoneOffset.UTC), file.getValue())));
      }
      Collections.sort(leads);
      return leads.isEmpty() ? Optional.empty() : Optional.of(leads.get(leads.size() / 2));
    }

    int distance(Map<String, Instant> medians) {
      Duration lead = lead(medians).map(Duration::abs).orElse(ChronoUnit.FOREVER.getDuration());
      return (int) DISTANCES.stream().filter(most -> lead.compareTo(most) > 0).count();
    }

    /** A running number has rows from later in its day, and a nightly export has one hour only. */
    boolean hasBelievableHours(Map<String, Instant> medians) {
      boolean nightly =
          periods.size() >= 3
              && periods.stream().map(period -> period.start().toLocalTime()).distinct().count()
                  == 1;
      return proposal.period().equals(PeriodLength.DAY)
          || ((!nightly || proposal.regex().filter(regex -> regex.contains("<day>")).isEmpty())
              && (proposal.isPlainlyAnHour()
                  || lead(medians).filter(lead -> lead.toMinutes() <= 90).isPresent()));
    }
  }

  FileNaming(Collection<String> allPaths, SourceKeys given) {
    this.given = given;
    List<String> paths = FeedFiles.spread(List.copyOf(allPaths), PATHS_TRIED);
    List<String> leading =
        paths.stream()
            .map(path -> path.replaceFirst("(?s).*/", "").replaceFirst("(?s)[^0-9].*", ""))
            .filter(digits -> digits.length() == 12)
            .toList();
    List<Proposal> proposals = new ArrayList<>();
    if (!leading.isEmpty() && lengthOf(leading).minutes() >= SHORTEST_PERIOD_MINUTES) {
      proposals.add(new Proposal(Optional.empty(), lengthOf(leading), true, true));
    }
    FeedFiles.spread(paths, PATHS_PROPOSING)
        .forEach(path -> proposals.addAll(NamePatterns.of(path)));
    proposals.replaceAll(this::withGivenPeriod);
    for (Proposal proposal : new LinkedHashSet<>(proposals)) {
      FilePattern pattern =
          proposal.regex().map(FilePattern::new).orElse(FilePattern.LEADING_DIGITS);
      List<PeriodId> periods =
          paths.stream()
              .flatMap(path -> periodOf(pattern, proposal.period(), path).stream())
              .toList();
      if (!periods.isEmpty() && 2 * periods.size() >= paths.size()) {
        fits.add(new Fit(proposal, pattern, Set.copyOf(periods), periods.size()));
      }
    }
  }

  /** Returns the longest period of which all these are names. The first decides the shape. */
  static PeriodLength lengthOf(List<String> periods) {
    int length = periods.get(0).length();
    if (length != 12) {
      return length == 8 ? PeriodLength.DAY : PeriodLength.HOUR;
    }
    return new PeriodLength(
        periods.stream()
            .filter(digits -> digits.matches("[0-9]{12}"))
            .mapToInt(digits -> Integer.parseInt(digits.substring(10)))
            .reduce(30, IntMath::gcd));
  }

  static SourceKeys withPeriod(SourceKeys keys, PeriodLength period) {
    return period.minutes() < 60
        ? keys.guessed("period", period, "the longest that fits the minutes seen")
        : keys.found("period", period, "periods are named " + period.shape());
  }

  /** Returns true if some proposal that fits most files fits this one. */
  boolean mayHaveTime(String path) {
    return fits.stream().anyMatch(fit -> fit.periodOf(path).isPresent());
  }

  /**
   * Returns 0 if the names agree with these times of the files' rows, and more the less they do.
   */
  int distance(Map<String, Instant> medians) {
    return best(medians).map(fit -> fit.distance(medians)).orElse(DISTANCES.size());
  }

  /** Adds the keys that give the files their periods. */
  SourceKeys addTo(SourceKeys keys, Map<String, Instant> medians) {
    if (given.has("file-pattern") || given.parse().source().periodFromModified()) {
      return keys;
    }
    Optional<Fit> best = best(medians);
    if (best.isEmpty()) {
      return keys.found("period", PeriodLength.HOUR, "")
          .guessed(
              "period-from",
              "modified",
              "the names give no day or hour; if they do have one, set file-pattern instead");
    }
    Fit fit = best.get();
    PeriodLength period = fit.proposal().period();
    String example =
        medians.keySet().stream()
            .flatMap(path -> fit.periodOf(path).map(found -> path + " is of " + found).stream())
            .findFirst()
            .orElse("");
    SourceKeys withPeriod = withPeriod(keys, period);
    return fit.proposal()
        .regex()
        .map(regex -> withPeriod.guessed("file-pattern", regex, example))
        .orElse(withPeriod);
  }

  /** Returns by how many hours rows are later than their periods, which suggests another zone. */
  Optional<Long> hoursAhead(Map<String, Instant> medians) {
    return best(medians)
        .flatMap(
            fit ->
                fit.lead(medians).map(lead -> lead.minusMinutes(fit.proposal().period().minutes())))
        .filter(late -> late.toMinutes() > 0 && late.toHours() < 14)
        .map(late -> late.toHours() + 1);
  }

  private Optional<Fit> best(Map<String, Instant> medians) {
    List<Fit> believable =
        fits.stream()
            .filter(
                fit -> fit.proposal().isPlainlyADate() || fit.distance(medians) < DISTANCES.size())
            .filter(fit -> given.has("period") || fit.hasBelievableHours(medians))
            .toList();
    int most = believable.stream().mapToInt(Fit::files).max().orElse(0);
    return believable.stream()
        .filter(fit -> 10L * fit.files() >= 9L * most)
        .min(
            Comparator.comparing((Fit fit) -> fit.distance(medians))
                .thenComparing(fit -> fit.distance(medians) > 0 && !fit.proposal().isPlainlyADate())
                .thenComparing(fit -> fit.proposal().period().equals(PeriodLength.DAY))
                .thenComparing(fit -> !fit.proposal().isPlainlyADate())
                .thenComparing(fit -> -fit.files()));
  }

  private Proposal withGivenPeriod(Proposal proposal) {
    return given.has("period")
        ? new Proposal(
            proposal.regex(), given.parse().source().period(), proposal.isPlainlyADate(), true)
        : proposal;
  }

  private static Optional<PeriodId> periodOf(
      FilePattern pattern, PeriodLength length, String path) {
    try {
      return pattern
          .digits(path, length, ZoneOffset.UTC)
          .map(length::period)
          .filter(period -> period.digits().matches("(19|20).*"));
    } catch (IllegalArgumentException noSuchTime) {
      return Optional.empty();
    }
  }
}
