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
import restate.extension.Extensions;
import restate.extension.Follower;
import restate.extension.RunContext;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.model.Grain;
import restate.model.Omittable;
import restate.model.ProcessTime;
import restate.storage.FileWrites;
import restate.storage.Folders;
import restate.storage.Json;
import restate.storage.Location;
import restate.table.Workspace;

/**
 * Maintains {@code <folder>/<event hour>/_SUCCESS} for the hours that pass {@code wait}.
 *
 * <p>A note file in the folder lists the hours that have a marker, so a run checks only the hours
 * that change and the newest ones. The note is deleted while markers change, so after a crash all
 * hours are checked.
 */
final class Markers implements Follower {
  private static final String FLAG = "_SUCCESS";
  private static final int NEWEST_CHECKED = 48;

  private final Workspace workspace;
  private final Extensions extensions;
  private final Address address;

  /**
   * The contents of the note file. Each list is a range: its first hour and its exclusive end.
   *
   * @param held the hours that only their estimates keep from having a marker
   * @param rule the rule by which those were judged, as text
   * @param run the ledger's last run at that time
   */
  private record Note(
      String ledger,
      List<List<Long>> hours,
      @Omittable @Nullable List<List<Long>> held,
      @Omittable @Nullable String rule,
      @Omittable long run) {}

  Markers(Workspace workspace, Extensions extensions, Address address) {
    this.extensions = extensions;
    this.workspace = workspace;
    this.address = address;
  }

  /**
   * Updates the markers before a change that may remove rows. A period's first load removes none,
   * so markers stay during it unless it fails.
   */
  @Override
  public void beforeChange(Ledger ledger) {
    if (!ledger.maintenance().unfinishedWork().isEmpty()
        || ledger.unfinished().stream()
            .anyMatch(period -> ledger.period(period).current().isPresent())) {
      keep(ledger, true);
    }
  }

  @Override
  public void follow(RunContext context) {
    context.run().checkLock();
    context.run().perform(() -> keep(context.run().ledger(), false));
  }

  @Override
  public boolean needsHive() {
    return false;
  }

  /**
   * Brings the markers up to date. Between a run's batches ({@code midway}) rollups are expected to
   * be behind, so no marker is added or removed because of them.
   */
  private void keep(Ledger ledger, boolean midway) {
    if (ledger.binding().isEmpty()) {
      return;
    }
    Arrivals arrivals = new Arrivals(ledger, workspace, extensions);
    Location folder = workspace.storage().open(address);
    Location noteFile = folder.child(".restate-markers");
    Optional<Note> old = Json.read(noteFile, Note.class);
    HourRule rule = CompletenessSettings.of(workspace.settings()).markerRule();
    RangeSet<Long> passing = passing(arrivals, rule);
    RangeSet<Long> held =
        held(
            arrivals,
            rule,
            passing,
            old.filter(note -> rule.needsEstimate() && rule.toString().equals(note.rule())));
    passing.removeAll(held);
    if (!WaitBlocker.followers(arrivals).isEmpty()) {
      passing.removeAll(
          old.filter(any -> midway)
              .map(Markers::hours)
              .orElseGet(TreeRangeSet::create)
              .complement());
    }
    Note note =
        new Note(
            ledger.id().orElseThrow(),
            ends(passing),
            ends(held),
            rule.toString(),
            rule.needsEstimate() ? ledger.lastRun() : 0);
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
   * Returns the hours that pass, including those without rows. They start at the first period's
   * hour, or at its earliest rows within the horizon.
   */
  private static RangeSet<Long> passing(Arrivals arrivals, HourRule rule) {
    RangeSet<Long> hours = TreeRangeSet.create();
    if (!arrivals.periods().isEmpty()) {
      ProcessTime first = arrivals.periods().get(0).processTime();
      long start = arrivals.step(arrivals.start(first));
      hours.add(
          Range.atLeast(
              arrivals.rows(first).keySet().stream()
                  .filter(hour -> hour >= start - arrivals.horizon())
                  .reduce(start, Math::min)));
      if (rule.complete().isPresent()) {
        hours.remove(Range.atLeast(arrivals.lastHour(arrivals.newest()) + 1));
      } else {
        hours.removeAll(WaitBlocker.watermark(arrivals).hours());
      }
      WaitBlocker.inLedger(arrivals).forEach(blocker -> hours.removeAll(blocker.hours()));
    }
    return hours;
  }

  private static RangeSet<Long> held(
      Arrivals arrivals, HourRule rule, RangeSet<Long> candidates, Optional<Note> old) {
    RangeSet<Long> held = ranges(old.map(Note::held).orElse(List.of()));
    RangeSet<Long> judged = TreeRangeSet.create(held);
    old.ifPresent(
        note -> {
          judged.addAll(hours(note));
          for (PeriodSummary period : arrivals.ledger().summaries()) {
            if (period.run() > note.run()) {
              arrivals.ledger().period(period.processTime()).versions().stream()
                  .flatMap(committed -> committed.version().hours().keySet().stream())
                  .map(hour -> arrivals.grain().index(hour.start()))
                  .forEach(hour -> judged.remove(Range.closedOpen(hour, hour + 1)));
            }
          }
        });
    return new HeldHours(rule, arrivals.whole())
        .among(ImmutableRangeSet.copyOf(candidates), judged, held);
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
