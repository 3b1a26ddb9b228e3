package restate.extension.completeness;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.model.EventHour;
import restate.model.Omittable;
import restate.storage.FileWrites;
import restate.storage.Folders;
import restate.storage.Json;
import restate.storage.Location;
import restate.storage.Storage;

/**
 * Maintains {@code <folder>/<event hour>/_SUCCESS} for the hours that pass {@code wait}.
 *
 * <p>A note file in the folder lists the hours that have a marker, so a run checks only the hours
 * that change and the newest ones. The note is deleted while markers change, so after a crash all
 * hours are checked.
 */
record Markers(Arrivals.Feed feed, Storage storage, Address address) {
  private static final String FLAG = "_SUCCESS";
  private static final int NEWEST_CHECKED = 48;

  /**
   * The contents of the note file. Each list is a range: its first hour and its exclusive end.
   *
   * @param held the hours that only their estimates keep from having a marker
   * @param rule the rule by which those were judged, as text
   * @param run the ledger's last run at that time
   * @param newest the last hour of the newest period at that time
   */
  private record Note(
      String ledger,
      List<List<Long>> hours,
      @Omittable @Nullable List<List<Long>> held,
      @Omittable @Nullable String rule,
      @Omittable long run,
      @Omittable long newest) {}

  /**
   * Updates the markers before a change that may remove rows. A period's first load removes none,
   * so markers stay during it unless it fails.
   */
  void beforeChange(Ledger ledger) {
    if (!ledger.maintenance().unfinishedWork().isEmpty()
        || ledger.unfinished().stream()
            .anyMatch(period -> ledger.period(period).current().isPresent())) {
      update(ledger, true);
    }
  }

  /** Brings the markers up to date. The caller holds the lock. */
  void update(Ledger ledger) {
    update(ledger, false);
  }

  private void update(Ledger ledger, boolean midway) {
    if (ledger.binding().isEmpty()) {
      return;
    }
    Arrivals arrivals = feed.arrivals(ledger);
    Location folder = storage.open(address);
    Location noteFile = folder.child(".restate-markers");
    Optional<Note> old = Json.read(noteFile, Note.class);
    Note note = judge(arrivals, old, midway);
    if (old.filter(found -> !found.ledger().equals(note.ledger())).isPresent()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The markers in "
              + folder
              + " are those of another ledger.\nGive each table its own completeness.markers. If that ledger is gone, delete "
              + noteFile
              + ".");
    }
    RangeSet<Long> passing = ranges(note.hours());
    RangeSet<Long> marked = ranges(old.map(Note::hours).orElse(null));
    RangeSet<Long> stale = without(old.isPresent() ? marked : present(folder, arrivals), passing);
    RangeSet<Long> unsure = without(passing, marked);
    if (!passing.isEmpty()) {
      unsure.addAll(
          passing.subRangeSet(Range.atLeast(passing.span().upperEndpoint() - NEWEST_CHECKED)));
    }
    boolean changed = !old.equals(Optional.of(note));
    if (changed) {
      noteFile.delete();
    }
    for (EventHour hour : arrivals.hours(stale).toList()) {
      folder.child(hour + "/" + FLAG).delete();
      Folders.removeEmpty(folder.child(hour.digits()));
    }
    arrivals
        .hours(unsure)
        .map(hour -> folder.child(hour + "/" + FLAG))
        .filter(flag -> !flag.exists())
        .forEach(FileWrites::createEmpty);
    if (changed) {
      noteFile.create(Json.bytes(note));
    }
  }

  /**
   * Returns the note that should stand now. Between a run's batches ({@code midway}) followers are
   * expected to be behind, so no marker is added or removed because of them.
   */
  private static Note judge(Arrivals arrivals, Optional<Note> old, boolean midway) {
    HourRule rule = CompletenessSettings.of(arrivals.settings()).rule();
    String ruleText =
        rule
            + " within "
            + arrivals.horizon()
            + arrivals.ledger().senderSkips().stream()
                .map(skip -> " after run " + skip.run().number())
                .collect(joining());
    Arrivals whole = arrivals.whole();
    RangeSet<Long> passing = candidates(arrivals, rule);
    // Only the hours whose verdict may have changed are estimated, so that the cost of a run does
    // not grow with the table's history.
    Optional<Note> judged =
        old.filter(
            note -> rule.needsEstimate() && !whole.isEmpty() && ruleText.equals(note.rule()));
    RangeSet<Long> settled =
        judged.map(note -> settled(whole, note)).orElse(ImmutableRangeSet.of());
    RangeSet<Long> held =
        without(ranges(judged.map(Note::held).orElse(null)), settled.complement());
    held.addAll(Blocker.union(rule.judge(whole, without(passing, settled))));
    passing.removeAll(held);
    RangeSet<Long> kept = ranges(old.filter(any -> midway).map(Note::hours).orElse(null));
    passing.removeAll(without(Blocker.union(LedgerBlockers.followers(arrivals).stream()), kept));
    return new Note(
        arrivals.ledger().id().orElseThrow(),
        ends(passing),
        ends(held),
        ruleText,
        rule.needsEstimate() ? arrivals.ledger().lastRun() : 0,
        rule.needsEstimate() && !whole.isEmpty() ? whole.lastHour(whole.newest()) : 0);
  }

  /** Returns the hours that only an estimate or a follower can hold, including empty ones. */
  private static RangeSet<Long> candidates(Arrivals arrivals, HourRule rule) {
    if (arrivals.isEmpty()) {
      return TreeRangeSet.create();
    }
    return without(
        rule.usesWatermark()
            ? LedgerBlockers.watermark(arrivals).hours().complement()
            : ImmutableRangeSet.of(Range.lessThan(arrivals.lastHour(arrivals.newest()) + 1)),
        Blocker.union(LedgerBlockers.lasting(arrivals, rule).stream()));
  }

  /** Returns the hours whose verdict in the note no period loaded since then can have changed. */
  private static RangeSet<Long> settled(Arrivals arrivals, Note note) {
    RangeSet<Long> held = ranges(note.held());
    RangeSet<Long> settled = ranges(note.hours());
    settled.addAll(held);
    long newest = arrivals.lastHour(arrivals.newest());
    List<PeriodSummary> changed =
        arrivals.ledger().summaries().stream().filter(period -> period.run() > note.run()).toList();
    if (changed.isEmpty() && note.newest() == newest) {
      return settled;
    }
    long filled = Math.min(note.newest(), newest) - arrivals.horizon();
    settled.remove(Range.atLeast(filled - arrivals.rhythm().shortest()));
    // Later weeks may show that a low hour is part of the feed's rhythm.
    settled.removeAll(
        held.subRangeSet(Range.atLeast(filled - UsualVolume.reach(arrivals.rhythm()))));
    changed.stream()
        .flatMap(period -> arrivals.ledger().period(period.processTime()).versions().stream())
        .forEach(
            made -> settled.removeAll(arrivals.steps(made.version().hours().keySet().stream())));
    return settled;
  }

  private static RangeSet<Long> present(Location folder, Arrivals arrivals) {
    Stream.Builder<EventHour> hours = Stream.builder();
    for (String name : folder.names()) {
      try {
        hours.add(arrivals.grain().hour(name));
      } catch (IllegalArgumentException e) {
        LoggerFactory.getLogger(Markers.class).debug("Not a marker: {}", Wording.printable(name));
      }
    }
    return arrivals.steps(hours.build());
  }

  private static RangeSet<Long> without(RangeSet<Long> hours, RangeSet<Long> removed) {
    RangeSet<Long> rest = TreeRangeSet.create(hours);
    rest.removeAll(removed);
    return rest;
  }

  private static List<List<Long>> ends(RangeSet<Long> hours) {
    return hours.asRanges().stream()
        .map(range -> List.of(range.lowerEndpoint(), range.upperEndpoint()))
        .toList();
  }

  private static RangeSet<Long> ranges(@Nullable List<List<Long>> stored) {
    return TreeRangeSet.create(
        Stream.ofNullable(stored)
            .flatMap(List::stream)
            .map(ends -> Range.closedOpen(ends.get(0), ends.get(1)))
            .toList());
  }
}
