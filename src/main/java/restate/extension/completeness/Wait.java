package restate.extension.completeness;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.LedgerStore;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;

/**
 * Polls the ledger until the requested event hours pass. It takes no lock and writes nothing.
 *
 * @param hours {@code H} or {@code A..B}
 */
record Wait(Arrivals.Feed feed, String hours, HourRule rule, boolean allowGaps) {
  private static final Logger LOG = LoggerFactory.getLogger(Wait.class);
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final int MOST_HOURS = 100_000;
  private static final int REASONS_SHOWN = 10;

  /** The result of {@code restate wait}. */
  record Result(
      boolean passed,
      EventHour firstEventHour,
      EventHour lastEventHour,
      @Nullable Instant watermark,
      List<Block> blockedBy) {
    Failure toFailure() {
      return new Failure(
          ErrorCode.NOT_COMPLETE,
          "Not ready.\n"
              + blockedBy.stream().limit(REASONS_SHOWN).map(Block::toString).collect(joining("\n"))
              + (blockedBy.size() > REASONS_SHOWN
                  ? "\n--json lists all " + blockedBy.size() + " reasons."
                  : ""));
    }
  }

  /**
   * A {@link Blocker}, as JSON has it.
   *
   * @param eventHour the first of the requested hours that it holds
   * @param processTime the period that causes it
   * @param message the cause, with the command that ends it
   */
  record Block(String reason, EventHour eventHour, @Nullable PeriodId processTime, String message) {
    @Override
    public String toString() {
      return eventHour + ": " + message;
    }
  }

  /** Returns as soon as the hours pass, and otherwise after the timeout. */
  Result await(LedgerStore ledgers, Duration timeout) {
    long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);
    Ledger ledger = ledgers.open();
    Result result = evaluate(feed.arrivals(ledger));
    Result told = null;
    for (long left; !result.passed() && (left = deadline - System.nanoTime()) > 0; ) {
      if (!result.equals(told)) {
        LOG.info("Waiting. {}", result.blockedBy().get(0));
        told = result;
      }
      Pause.sleep(Duration.ofNanos(Math.min(left, POLL.toNanos())));
      long length = ledger.length();
      ledger.catchUp();
      if (ledger.length() != length) {
        result = evaluate(feed.arrivals(ledger));
      }
    }
    return result;
  }

  private Result evaluate(Arrivals arrivals) {
    Grain grain = arrivals.grain();
    Range<Long> wanted = Configuration.flag("--event-time", hours, text -> parse(text, grain));
    List<Block> blocks = new ArrayList<>();
    for (Blocker blocker : blockers(arrivals, wanted)) {
      RangeSet<Long> held = blocker.hours().subRangeSet(wanted);
      if (!held.isEmpty()) {
        EventHour first = grain.hourAt(held.span().lowerEndpoint());
        blocks.add(new Block(blocker.reason(), first, blocker.period(), blocker.message()));
      }
    }
    return new Result(
        blocks.isEmpty(),
        grain.hourAt(wanted.lowerEndpoint()),
        grain.hourAt(wanted.upperEndpoint() - 1),
        arrivals.watermark().orElse(null),
        blocks);
  }

  /** Of the hours that fail the rule in the same way, only the first is named. */
  private List<Blocker> blockers(Arrivals arrivals, Range<Long> wanted) {
    List<Blocker> blockers = new ArrayList<>(LedgerBlockers.lasting(arrivals, rule));
    blockers.addAll(LedgerBlockers.followers(arrivals));
    blockers.removeIf(blocker -> allowGaps && blocker.reason().equals(Blocker.GAP));
    if (rule.usesWatermark()) {
      blockers.add(LedgerBlockers.watermark(arrivals));
    }
    RangeSet<Long> outOfRange = Blocker.union(blockers.stream().filter(Blocker::isOutOfRange));
    Map<String, Blocker> estimates = new TreeMap<>();
    rule.judge(arrivals.whole(), outOfRange.complement().subRangeSet(wanted))
        .forEach(blocker -> estimates.putIfAbsent(blocker.reason(), blocker));
    blockers.addAll(estimates.values());
    return blockers;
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
