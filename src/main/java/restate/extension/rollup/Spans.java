package restate.extension.rollup;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongUnaryOperator;
import restate.model.EventHour;
import restate.model.Grain;

/** A set of half-open time intervals, in seconds since the epoch. */
record Spans(ImmutableRangeSet<Long> seconds) {
  static final Spans NONE = new Spans(ImmutableRangeSet.of());

  /**
   * All supported time. It leaves room for a year-long window at each end of Hive's 4-digit years.
   */
  static final Spans ALL =
      of(Instant.parse("0003-01-01T00:00:00Z"), Instant.parse("9998-01-01T00:00:00Z"));

  static Spans of(long start, long end) {
    return start < end ? new Spans(ImmutableRangeSet.of(Range.closedOpen(start, end))) : NONE;
  }

  /** Returns the span from the second of {@code first} to that of {@code last}, both included. */
  static Spans through(Instant first, Instant last) {
    return of(first.getEpochSecond(), last.getEpochSecond() + 1);
  }

  static Spans of(Instant start, Instant end) {
    return of(start.getEpochSecond(), end.getEpochSecond());
  }

  static Spans of(Collection<EventHour> hours, Grain grain) {
    return union(
        hours.stream()
            .map(hour -> of(hour.start(), hour.start().plusSeconds(grain.seconds())))
            .toList());
  }

  /** Returns the spans of half-open ranges of time. */
  static Spans of(RangeSet<Instant> times) {
    return union(
        times.asRanges().stream()
            .map(range -> of(range.lowerEndpoint(), range.upperEndpoint()))
            .toList());
  }

  static Spans union(Collection<Spans> parts) {
    return new Spans(
        ImmutableRangeSet.unionOf(parts.stream().flatMap(part -> part.ranges().stream()).toList()));
  }

  Spans plus(Spans other) {
    return new Spans(seconds.union(other.seconds));
  }

  Spans within(Spans other) {
    return new Spans(seconds.intersection(other.seconds));
  }

  /** Returns the part of these spans from the given time on. */
  Spans from(Instant time) {
    return new Spans(
        ImmutableRangeSet.copyOf(seconds.subRangeSet(Range.atLeast(time.getEpochSecond()))));
  }

  /** Returns the spans with each start and each end moved by the given functions. */
  Spans map(LongUnaryOperator start, LongUnaryOperator end) {
    return union(
        ranges().stream()
            .map(
                range ->
                    of(
                        start.applyAsLong(range.lowerEndpoint()),
                        end.applyAsLong(range.upperEndpoint())))
            .toList());
  }

  /** Returns the spans widened to whole hours or days. */
  Spans whole(Grain grain) {
    long unit = grain.seconds();
    return map(start -> start - Math.floorMod(start, unit), end -> end + Math.floorMod(-end, unit));
  }

  /** Returns at most {@code count} spans, by filling the shortest gaps between them. */
  Spans atMost(int count) {
    if (ranges().size() <= count) {
      return this;
    }
    RangeSet<Long> filled = TreeRangeSet.create(seconds);
    seconds.complement().subRangeSet(seconds.span()).asRanges().stream()
        .sorted(Comparator.comparingLong(pause -> pause.upperEndpoint() - pause.lowerEndpoint()))
        .limit((long) ranges().size() - count)
        .forEach(filled::add);
    return new Spans(ImmutableRangeSet.copyOf(filled));
  }

  boolean isEmpty() {
    return seconds.isEmpty();
  }

  boolean contains(Instant time) {
    return seconds.contains(time.getEpochSecond());
  }

  /** Returns the start of the first span. There must be one. */
  Instant start() {
    return Instant.ofEpochSecond(seconds.span().lowerEndpoint());
  }

  RangeSet<Instant> toTimes() {
    RangeSet<Instant> times = TreeRangeSet.create();
    for (Range<Long> range : ranges()) {
      Instant start = Instant.ofEpochSecond(range.lowerEndpoint());
      times.add(Range.closedOpen(start, Instant.ofEpochSecond(range.upperEndpoint())));
    }
    return times;
  }

  private List<Range<Long>> ranges() {
    return seconds.asRanges().asList();
  }
}
