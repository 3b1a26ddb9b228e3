package restate.extension.completeness;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.DiscreteDomain;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.model.Grain;
import restate.model.Omittable;
import restate.storage.FileWrites;
import restate.storage.Folders;
import restate.storage.Json;
import restate.storage.Location;

/**
 * Maintains {@code <folder>/<event hour>/_SUCCESS} for the hours that pass {@code wait}.
 *
 * <p>A note file in the folder lists the hours that have a marker, so a run checks only the hours
 * that change and the newest ones. The note is deleted while markers change, so after a crash all
 * hours are checked.
 */
final class Markers {
  private static final String FLAG = "_SUCCESS";
  private static final int NEWEST_CHECKED = 48;

  private final TableContext workspace;

  private final Address address;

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

  Markers(TableContext workspace, Address address) {

    this.workspace = workspace;
    this.address = address;
  }

  /**
   * Updates the markers before a change that may remove rows. A period's first load removes none,
   * so markers stay during it unless it fails.
   */
  void beforeChange(Ledger ledger) {
    if (!ledger.maintenance().unfinishedWork().isEmpty()
        || ledger.unfinished().stream()
            .anyMatch(period -> ledger.period(period).current().isPresent())) {
      keep(ledger, true);
    }
  }

  /** Brings the markers up to date. The caller holds the lock. */
  void update(Ledger ledger) {
    keep(ledger, false);
  }

  /**
   * Between a run's batches ({@code midway}) followers are expected to be behind, so no marker is
   * added or removed because of them.
   */
  private void keep(Ledger ledger, boolean midway) {
    if (ledger.binding().isEmpty()) {
      return;
    }
    Arrivals arrivals = Arrivals.of(workspace, ledger);
    Location folder = workspace.open(address);
    Location noteFile = folder.child(".restate-markers");
    Optional<Note> old = Json.read(noteFile, Note.class);
    HourRule rule = CompletenessSettings.of(workspace.settings()).rule();
    String ruleText = rule + " within " + arrivals.horizon();
    RangeSet<Long> passing = passing(arrivals, rule);
    RangeSet<Long> held =
        held(
            arrivals,
            rule,
            passing,
            old.filter(note -> rule.needsEstimate() && ruleText.equals(note.rule())));
    passing.removeAll(held);
    for (WaitBlocker follower : WaitBlocker.followers(arrivals)) {
      RangeSet<Long> behind = TreeRangeSet.create(follower.hours());
      old.filter(any -> midway).map(Markers::hours).ifPresent(behind::removeAll);
      passing.removeAll(behind);
    }
    Note note =
        new Note(
            ledger.id().orElseThrow(),
            ends(passing),
            ends(held),
            ruleText,
            rule.needsEstimate() ? ledger.lastRun() : 0,
            rule.needsEstimate() ? newestHour(arrivals.whole()) : 0);
    if (old.filter(found -> !found.ledger().equals(note.ledger())).isPresent()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The markers in "
              + folder
              + " are those of another ledger.\nGive each table its own completeness.markers. If that ledger is gone, delete "
              + noteFile
              + ".");
    }
    boolean changed = !old.equals(Optional.of(note));
    RangeSet<Long> stale =
        old.map(Markers::hours).orElseGet(() -> present(folder, arrivals.grain()));
    RangeSet<Long> unsure = TreeRangeSet.create(passing);
    old.map(Markers::hours).ifPresent(unsure::removeAll);
    if (!passing.isEmpty()) {
      unsure.addAll(
          passing.subRangeSet(Range.atLeast(passing.span().upperEndpoint() - NEWEST_CHECKED)));
    }
    stale.removeAll(passing);
    if (changed) {
      noteFile.delete();
    }
    for (Location flag : flags(folder, stale, arrivals.grain())) {
      flag.delete();
      Folders.removeEmpty(flag.parent());
    }
    flags(folder, unsure, arrivals.grain()).stream()
        .filter(flag -> !flag.exists())
        .forEach(FileWrites::createEmpty);
    if (changed) {
      noteFile.create(Json.bytes(note));
    }
  }

  /**
   * Returns the hours that only an estimate or a follower can hold, including those without rows.
   */
  private static RangeSet<Long> passing(Arrivals arrivals, HourRule rule) {
    RangeSet<Long> hours = TreeRangeSet.create();
    if (!arrivals.periods().isEmpty()) {
      hours.add(Range.all());
      if (rule.complete().isPresent()) {
        hours.remove(Range.atLeast(arrivals.lastHour(arrivals.newest()) + 1));
      } else {
        hours.removeAll(WaitBlocker.watermark(arrivals).hours());
      }
      WaitBlocker.inLedger(arrivals).forEach(blocker -> hours.removeAll(blocker.hours()));
      WaitBlocker.pending(arrivals, rule).forEach(blocker -> hours.removeAll(blocker.hours()));
    }
    return hours;
  }

  private static RangeSet<Long> held(
      Arrivals arrivals, HourRule rule, RangeSet<Long> candidates, Optional<Note> old) {
    RangeSet<Long> held = ranges(old.map(Note::held).orElse(List.of()));
    RangeSet<Long> settled =
        old.map(note -> settled(arrivals.whole(), note, held)).orElseGet(TreeRangeSet::create);
    return new HeldHours(rule, arrivals.whole())
        .among(ImmutableRangeSet.copyOf(candidates), settled, held);
  }

  /** Returns the hours whose verdict in the note no period loaded since then can have changed. */
  private static RangeSet<Long> settled(Arrivals arrivals, Note note, RangeSet<Long> held) {
    RangeSet<Long> settled = hours(note);
    settled.addAll(held);
    List<PeriodSummary> changed =
        arrivals.ledger().summaries().stream().filter(period -> period.run() > note.run()).toList();
    if (changed.isEmpty() && note.newest() == newestHour(arrivals)) {
      return settled;
    }
    long filled = Math.min(note.newest(), newestHour(arrivals)) - arrivals.horizon();
    settled.remove(Range.atLeast(filled - arrivals.rhythm().cycles().get(0)));
    // Later weeks may show that a low hour is part of the feed's rhythm.
    settled.removeAll(
        held.subRangeSet(Range.atLeast(filled - UsualVolume.reach(arrivals.rhythm()))));
    changed.stream()
        .flatMap(period -> arrivals.ledger().period(period.processTime()).versions().stream())
        .flatMap(committed -> committed.version().hours().keySet().stream())
        .map(hour -> arrivals.grain().index(hour.start()))
        .forEach(hour -> settled.remove(Range.closedOpen(hour, hour + 1)));
    return settled;
  }

  private static long newestHour(Arrivals arrivals) {
    return arrivals.periods().isEmpty() ? 0 : arrivals.lastHour(arrivals.newest());
  }

  private static List<List<Long>> ends(RangeSet<Long> hours) {
    return hours.asRanges().stream()
        .map(range -> List.of(range.lowerEndpoint(), range.upperEndpoint()))
        .toList();
  }

  private static RangeSet<Long> hours(Note note) {
    return ranges(note.hours());
  }

  private static RangeSet<Long> ranges(List<List<Long>> all) {
    return TreeRangeSet.create(
        all.stream().map(ends -> Range.closedOpen(ends.get(0), ends.get(1))).toList());
  }

  private static RangeSet<Long> present(Location folder, Grain grain) {
    RangeSet<Long> hours = TreeRangeSet.create();
    for (String name : folder.names()) {
      try {
        long hour = grain.index(grain.hour(name).start());
        hours.add(Range.closedOpen(hour, hour + 1));
      } catch (IllegalArgumentException e) {
        LoggerFactory.getLogger(Markers.class).debug("Not a marker: {}", Wording.printable(name));
      }
    }
    return hours;
  }

  private static List<Location> flags(Location folder, RangeSet<Long> hours, Grain grain) {
    return hours.asRanges().stream()
        .flatMap(range -> ContiguousSet.create(range, DiscreteDomain.longs()).stream())
        .map(hour -> folder.child(grain.hourAt(hour) + "/" + FLAG))
        .toList();
  }
}
