package restate.extension.completeness;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import restate.archive.landing.FileNames;
import restate.config.FilePattern;
import restate.config.SourceSettings;
import restate.extension.completeness.senders.Delivery;
import restate.extension.completeness.senders.Senders;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Version;
import restate.model.PeriodId;

/** Reads from the ledger what {@link Senders} needs, and keeps the answer for each cut-off. */
final class SenderFinder implements Function<Arrivals, Senders> {
  /** Before the horizon, this much history shows each time of the week twice. */
  private static final Duration HISTORY = Duration.ofDays(14);

  private static final int FEWEST_PERIODS = 42;
  private static final int MOST_PERIODS = 4_900;
  private static final int MOST_FILES = 150_000;

  /** Stands in for the records of a file that shows no more than that its sender is up. */
  private static final long SOME = 1;

  private final Map<Integer, Senders> byCount = new HashMap<>();

  @Override
  public Senders apply(Arrivals arrivals) {
    return byCount.computeIfAbsent(arrivals.periods().size(), any -> find(arrivals));
  }

  private static Senders find(Arrivals arrivals) {
    Ledger ledger = arrivals.ledger();
    List<PeriodSummary> periods = arrivals.isEmpty() ? List.of() : recent(arrivals);
    if (periods.stream().allMatch(period -> period.files() < 2)
        || arrivals.feed().gates().stream().anyMatch(gate -> gate.mergesSenders(ledger))) {
      return Senders.NONE;
    }
    SourceSettings source = arrivals.settings().source();
    ListMultimap<PeriodId, String> leftOut = leftOut(ledger, source);
    List<Delivery> deliveries = new ArrayList<>();
    for (PeriodSummary summary : periods) {
      PeriodId period = summary.processTime();
      List<Delivery.File> files = new ArrayList<>();
      ledger.forEachFile(
          period,
          (name, records) -> files.add(new Delivery.File(name, records < 0 ? SOME : records)));
      leftOut.get(period).forEach(name -> files.add(new Delivery.File(name, SOME)));
      if (files.stream().allMatch(file -> file.records() == 0)) {
        // The whole feed was quiet, so an empty file shows only that its sender is up.
        files.replaceAll(file -> new Delivery.File(file.path(), SOME));
      }
      if (!files.isEmpty()
          && files.stream().noneMatch(file -> file.path().equals(Version.RECOVERED_ROWS))) {
        int phase = Math.floorMod(arrivals.start(period), arrivals.grain().seconds());
        deliveries.add(
            new Delivery(period, arrivals.step(period), phase, files, arrivals.rows(period)));
      }
    }
    return Senders.of(
        deliveries,
        new Senders.Rules(
            arrivals.horizon(),
            (double) arrivals.periodSeconds() / arrivals.grain().seconds(),
            source.filePattern().filter(FilePattern::namesSender).map(pattern -> pattern::sender),
            ledger.senderSkips().stream()
                .collect(toMap(Entry.SenderSkip::subject, Entry.SenderSkip::after))));
  }

  /** Leaves out the periods that were emptied or adopted without files, which show no senders. */
  private static List<PeriodSummary> recent(Arrivals arrivals) {
    long history = Math.max(HISTORY.toSeconds(), FEWEST_PERIODS * arrivals.periodSeconds());
    long horizon = (long) arrivals.horizon() * arrivals.grain().seconds();
    List<PeriodSummary> found = new ArrayList<>();
    int files = 0;
    for (PeriodSummary period :
        Lists.reverse(arrivals.since(arrivals.start(arrivals.newest()) - horizon - history))) {
      files += period.files();
      if (files > MOST_FILES || found.size() == MOST_PERIODS) {
        break;
      }
      if (period.canBeReadAgain()) {
        found.add(period);
      }
    }
    return Lists.reverse(found);
  }

  /** Returns the copies and the skipped files, whose senders did send. */
  private static ListMultimap<PeriodId, String> leftOut(Ledger ledger, SourceSettings source) {
    ListMultimap<PeriodId, String> names = ArrayListMultimap.create();
    ledger.files().recentCopies().forEach(copy -> names.put(copy.period(), copy.name()));
    FileNames paths = new FileNames(source);
    for (FileFingerprint file : ledger.files().skippedFiles()) {
      paths
          .period(file.name(), file.modified())
          .ifPresent(period -> names.put(period, file.name()));
    }
    return names;
  }
}
