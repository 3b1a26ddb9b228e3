package restate.extension.completeness;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import restate.config.TableSettings;
import restate.extension.completeness.SimulatedFleet.Naming;
import restate.extension.completeness.SimulatedFleet.Outage;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Timeline;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.testing.Event;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/** Loads simulated feeds into ledgers, and scores what {@code wait} says. */
public final class SenderSimulation {
  private static final double SERIOUS = 0.05;
  private static final long FIRST = Grain.HOUR.index(Event.start(0));

  private final SimulatedFleet fleet;
  private final Set<Outage> serious = new HashSet<>();
  private final Set<Outage> missed = new HashSet<>();
  private final Set<Long> seriousHours = new HashSet<>();
  private final Set<Long> missedHours = new HashSet<>();
  private final Set<Long> soundHours = new HashSet<>();
  private final Set<Long> delayedHours = new HashSet<>();

  /**
   * What {@code wait} made of some feeds.
   *
   * @param outages those that left some hour over 5% short
   * @param caught those of which no such hour passed at any load within the horizon
   * @param soundHours the hours that lacked no rows at some load
   * @param delayed those that were held at such a load, and would have passed without senders
   */
  public record Score(
      int outages, int caught, int shortHours, int held, int soundHours, int delayed) {
    public static final Score NONE = new Score(0, 0, 0, 0, 0, 0);

    public Score plus(Score other) {
      return new Score(
          outages + other.outages,
          caught + other.caught,
          shortHours + other.shortHours,
          held + other.held,
          soundHours + other.soundHours,
          delayed + other.delayed);
    }

    @Override
    public String toString() {
      return share(caught, outages)
          + " outages and "
          + share(held, shortHours)
          + " short hours held; "
          + share(delayed, soundHours)
          + " sound hours held longer";
    }

    private static String share(int part, int all) {
      return String.format(Locale.ROOT, "%.2f%% of %,d", 100.0 * part / all, all);
    }
  }

  private SenderSimulation(SimulatedFleet fleet) {
    this.fleet = fleet;
  }

  /** Returns how the feed of this seed names its files. */
  public static String naming(long seed) {
    return namingOf(seed).toString().toLowerCase(Locale.ROOT);
  }

  /**
   * Scores one feed. To save time, it is loaded every second hour, or from 50 senders every fourth.
   */
  public static Score score(Path folder, long seed, int senders, int hours) {
    SenderSimulation simulation =
        new SenderSimulation(new SimulatedFleet(seed, senders, namingOf(seed), hours));
    TableSettings settings =
        TestSettings.read(new TestPipeline(folder).configure(TestPipeline.COLUMNS).path(""))
            .table();
    Arrivals.Feed feed =
        new Arrivals.Feed(settings, new Timeline(settings.source(), Clock.systemUTC()), List.of());
    Ledger ledger = TestLedgers.open(TestLocations.of(folder.resolve("state")));
    SortedMap<PeriodId, PeriodSummary> loaded = new TreeMap<>();
    Map<PeriodId, Map<Long, Long>> rows = new HashMap<>();
    for (int period = 0; period < hours; period++) {
      simulation.fleet.send(period);
      if (period % (senders < 50 ? 2 : 4) == 0) {
        for (PeriodId changed : simulation.fleet.files.load(ledger)) {
          loaded.put(changed, ledger.summary(changed).orElseThrow());
          rows.remove(changed);
        }
        List<PeriodSummary> periods = List.copyOf(loaded.values());
        simulation.judge(
            new Arrivals(feed, ledger, periods, rows, new SenderFinder()), FIRST + period);
      }
    }
    return simulation.score();
  }

  /** Writes a feed's ledger as hourly loads would have left it, with a checkpoint of middle age. */
  public static TestPipeline write(Path folder, long seed, int senders, int hours) {
    SimulatedFeed feed = new SimulatedFeed(folder);
    SimulatedFleet fleet = new SimulatedFleet(seed, senders, namingOf(seed), hours);
    for (int period = 0; period < hours; period++) {
      fleet.send(period);
      if (period >= hours - 11) {
        fleet.files.load(feed.ledger);
        feed.ledger.writeCheckpointIfDue();
      }
    }
    return feed.pipeline;
  }

  private static Naming namingOf(long seed) {
    List<Naming> all = List.of(Naming.values());
    return all.get(Math.floorMod(seed, all.size()));
  }

  private Score score() {
    return new Score(
        serious.size(),
        serious.size() - missed.size(),
        seriousHours.size(),
        seriousHours.size() - missedHours.size(),
        soundHours.size(),
        delayedHours.size());
  }

  private void judge(Arrivals arrivals, long now) {
    HourRule rule = CompletenessSettings.of(arrivals.settings()).rule();
    RangeSet<Long> named = Blocker.union(new SenderHolds(arrivals, rule).blockers().stream());
    long oldest = Math.max(now - arrivals.horizon() + 1, FIRST);
    RangeSet<Long> sound = TreeRangeSet.create(List.of(Range.closedOpen(oldest, now + 1)));
    for (Outage outage : fleet.outages) {
      Map<Long, Long> withheld = new HashMap<>();
      outage.withheld.forEach(rows -> withheld.merge(FIRST + rows.hour(), rows.count(), Long::sum));
      withheld.values().removeIf(rows -> rows == 0);
      withheld.keySet().forEach(hour -> sound.remove(one(hour)));
      withheld
          .entrySet()
          .removeIf(
              hour -> hour.getKey() < oldest || hour.getValue() <= SERIOUS * rows(hour.getKey()));
      judgeShortHours(arrivals, rule, outage, withheld.keySet(), named);
    }
    RangeSet<Long> suspected = TreeRangeSet.create();
    for (long hour : arrivals.hours(sound).map(arrivals::step).toList()) {
      soundHours.add(hour);
      boolean isLowered = arrivals.senders().awaited(hour) > SERIOUS / 5 * rows(hour);
      if (!delayedHours.contains(hour) && (named.contains(hour) || isLowered)) {
        suspected.add(one(hour));
      }
    }
    suspected.removeAll(passing(arrivals, rule, suspected));
    arrivals
        .hours(passing(arrivals.withoutSenders(), rule, suspected))
        .forEach(hour -> delayedHours.add(arrivals.step(hour)));
  }

  private void judgeShortHours(
      Arrivals arrivals, HourRule rule, Outage outage, Set<Long> hours, RangeSet<Long> named) {
    RangeSet<Long> unnamed = TreeRangeSet.create();
    for (long hour : hours) {
      serious.add(outage);
      seriousHours.add(hour);
      if (!named.contains(hour) && !missedHours.contains(hour)) {
        unnamed.add(one(hour));
      }
    }
    for (long hour :
        arrivals.hours(passing(arrivals, rule, unnamed)).map(arrivals::step).toList()) {
      missed.add(outage);
      missedHours.add(hour);
    }
  }

  private long rows(long hour) {
    return fleet.rows((int) (hour - FIRST));
  }

  /** Returns those of the hours that {@code wait} would pass. The estimate is asked last. */
  private static RangeSet<Long> passing(Arrivals arrivals, HourRule rule, RangeSet<Long> hours) {
    RangeSet<Long> passing = TreeRangeSet.create(hours);
    passing.removeAll(LedgerBlockers.watermark(arrivals).hours());
    if (!passing.isEmpty()) {
      passing.removeAll(Blocker.union(LedgerBlockers.lasting(arrivals, rule).stream()));
      passing.removeAll(Blocker.union(rule.judge(arrivals, passing)));
    }
    return passing;
  }

  private static Range<Long> one(long hour) {
    return Range.closedOpen(hour, hour + 1);
  }
}
