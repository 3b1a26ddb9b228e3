package restate.extension.completeness;

import com.google.common.base.Splitter;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.config.Configuration;
import restate.error.Pause;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.extension.completeness.forecast.Nowcast;
import restate.ledger.Ledger;
import restate.model.Grain;
import restate.model.PeriodRange;

/** Polls the ledger until the requested event hours pass. It takes no lock and writes nothing. */
final class Wait {
  private static final Logger LOG = LoggerFactory.getLogger(Wait.class);
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final int MOST_HOURS = 100_000;

  /** The reasons that put an hour outside the table's range, where no estimate adds anything. */
  private static final Set<String> OUT_OF_RANGE =
      Set.of(WaitResult.Reason.BEFORE_FEED, WaitResult.Reason.EXPIRED, WaitResult.Reason.WATERMARK);

  private final TableContext workspace;

  private final Request request;

  /**
   * The command's flags.
   *
   * @param hours {@code H} or {@code A..B}
   */
  record Request(String hours, HourRule rule, boolean allowGaps, Duration timeout) {}

  private Wait(TableContext workspace, Request request) {
    this.workspace = workspace;

    this.request = request;
  }

  static WaitResult perform(TableContext workspace, Request request) {
    long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(request.timeout());
    Wait wait = new Wait(workspace, request);
    Ledger ledger = workspace.ledgers().open();
    WaitResult result = wait.evaluate(ledger);
    WaitResult told = null;
    for (long left; !result.passed() && (left = deadline - System.nanoTime()) > 0; ) {
      if (!result.equals(told)) {
        LOG.info("Waiting. {}", result.blockedBy().get(0));
        told = result;
      }
      Pause.sleep(Duration.ofNanos(Math.min(left, POLL.toNanos())));
      long length = ledger.length();
      ledger.catchUp();
      if (ledger.length() != length) {
        result = wait.evaluate(ledger);
      }
    }
    return result;
  }

  private WaitResult evaluate(Ledger ledger) {
    Arrivals arrivals = Arrivals.of(workspace, ledger);
    Grain grain = arrivals.grain();
    Range<Long> wanted =
        Configuration.flag("--event-time", request.hours(), text -> parse(text, grain));
    List<WaitBlocker> blockers = new ArrayList<>(WaitBlocker.inLedger(arrivals));
    blockers.addAll(WaitBlocker.pending(arrivals, request.rule()));
    blockers.addAll(WaitBlocker.followers(arrivals));
    blockers.removeIf(
        blocker -> request.allowGaps() && blocker.reason().equals(WaitResult.Reason.GAP));
    if (request.rule().complete().isEmpty()) {
      blockers.add(WaitBlocker.watermark(arrivals));
    }
    List<WaitResult.Block> blocks = new ArrayList<>();
    RangeSet<Long> estimated = TreeRangeSet.create(List.of(wanted));
    for (WaitBlocker blocker : blockers) {
      RangeSet<Long> held = blocker.hours().subRangeSet(wanted);
      if (OUT_OF_RANGE.contains(blocker.reason())) {
        estimated.removeAll(blocker.hours());
      }
      if (!held.isEmpty()) {
        blocks.add(
            new WaitResult.Block(
                blocker.reason(),
                grain.hourAt(held.span().lowerEndpoint()),
                blocker.periods().map(PeriodRange::first).orElse(null),
                blocker.message()));
      }
    }
    if (request.rule().needsEstimate() && !estimated.isEmpty()) {
      blocks.addAll(shortOf(request.rule(), arrivals.whole(), estimated.span()));
    }
    return new WaitResult(
        blocks.isEmpty(),
        grain.hourAt(wanted.lowerEndpoint()),
        grain.hourAt(wanted.upperEndpoint() - 1),
        arrivals.watermark().orElse(null),
        blocks);
  }

  /** Returns a block for the first hour that fails the rule in each way. */
  private static Collection<WaitResult.Block> shortOf(
      HourRule rule, Arrivals arrivals, Range<Long> wanted) {
    if (arrivals.periods().isEmpty()) {
      return List.of(
          new WaitResult.Block(
              WaitResult.Reason.NO_ESTIMATE,
              arrivals.grain().hourAt(wanted.lowerEndpoint()),
              null,
              "No period has been loaded whole. To load some: restate load"));
    }
    Estimator estimator = new Estimator(arrivals, wanted.lowerEndpoint(), new Nowcast.Fits());
    Map<String, WaitResult.Block> blocks = new TreeMap<>();
    for (long index = wanted.lowerEndpoint(); index < wanted.upperEndpoint(); index++) {
      rule.blocks(estimator, index).forEach(block -> blocks.putIfAbsent(block.reason(), block));
    }
    return blocks.values();
  }

  private static Range<Long> parse(String text, Grain grain) {
    List<Long> ends =
        Splitter.on("..")
            .limit(2)
            .splitToStream(text)
            .map(end -> grain.index(grain.hour(end).start()))
            .toList();
    long count = ends.get(ends.size() - 1) - ends.get(0) + 1;
    if (count < 1 || count > MOST_HOURS) {
      throw new IllegalArgumentException(
          count < 1
              ? "it ends before it starts"
              : "a range has at most " + Wording.count(MOST_HOURS, grain.toString()));
    }
    return Range.closedOpen(ends.get(0), ends.get(0) + count);
  }
}
