package restate.command.verify;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.command.verify.VerifyResult.Check;
import restate.commit.lock.LockHolder;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.ledger.Findings;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.RunStamp;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/** Collects what a {@code verify} finds, and records in the ledger what must outlast it. */
final class FindingRecorder {
  private final Ledger ledger;
  private final boolean deep;
  private final Set<Findings.Finding> found = new LinkedHashSet<>();
  private final List<VerifyResult.Difference> differences = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  FindingRecorder(Ledger ledger, boolean deep) {
    this.ledger = ledger;
    this.deep = deep;
  }

  /** What clears a finding. */
  enum Until {
    /** Any new version of the period. */
    REPLACED,
    /** Only another {@code verify}, since the difference is mended by hand. */
    VERIFIED
  }

  /** Reports a difference in the table or its archive. */
  void add(String period, Check check, String message, String remedy) {
    differences.add(new VerifyResult.Difference(period, Wording.label(check), message, remedy));
  }

  /** Reports something that could not be checked. */
  void note(String note) {
    notes.add(note);
  }

  List<VerifyResult.Difference> differences() {
    return differences.stream()
        .sorted(Comparator.comparing(VerifyResult.Difference::processTime))
        .toList();
  }

  List<String> notes() {
    return notes;
  }

  /**
   * Records a difference that has been reported, so that readers of these hours wait until it is
   * mended.
   *
   * @param remedy empty if no command mends it
   */
  void keep(String period, Check check, Collection<EventHour> hours, String remedy, Until until) {
    PeriodId known = parse(period);
    Integer version = null;
    String commands = remedy;
    if (until == Until.VERIFIED) {
      commands +=
          (remedy.isEmpty() ? "" : " && ")
              + "restate verify"
              + (known == null ? "" : " --process-time " + known);
    } else if (known != null) {
      version = ledger.summary(known).map(PeriodSummary::version).orElse(0);
    }
    found.add(
        new Findings.Finding(
            Wording.label(check),
            known,
            List.copyOf(hours),
            check == Check.ROWS,
            version,
            commands));
  }

  /** Reports what an extension has found. */
  void add(String check, Discrepancy discrepancy) {
    String remedy = discrepancy.remedy();
    if (remedy == null) {
      note(discrepancy.message());
    } else {
      differences.add(
          new VerifyResult.Difference(discrepancy.subject(), check, discrepancy.message(), remedy));
    }
    discrepancy.toFinding(check, deep, ledger).ifPresent(found::add);
  }

  /**
   * Records these findings in place of those that this run would have found again. Returns false if
   * that changes nothing, and then writes nothing.
   */
  boolean record(Optional<PeriodRange> range, LockHolder holder) {
    List<Findings.Finding> standing = Findings.standing(ledger);
    Set<Findings.Finding> now = new LinkedHashSet<>(found);
    standing.stream().filter(old -> !wasChecked(old, range)).forEach(now::add);
    if (ledger.binding().isEmpty() || now.equals(Set.copyOf(standing))) {
      return false;
    }
    RunStamp run =
        new RunStamp(ledger.lastRun() + 1, holder.command(), holder.since(), holder.by(), null);
    ledger.append(new Findings.Found(run, List.copyOf(now)));
    return true;
  }

  private boolean wasChecked(Findings.Finding old, Optional<PeriodRange> range) {
    PeriodId period = old.period();
    boolean ofTable = Stream.of(Check.values()).map(Wording::label).anyMatch(old.check()::equals);
    return (deep || !old.deep())
        && (period == null || !ledger.unfinished().contains(period))
        && (range.isEmpty() || (ofTable && period != null && range.get().contains(period)));
  }

  /**
   * Returns null for a value of {@code process_time} that someone else wrote, and that is no
   * period.
   */
  private static @Nullable PeriodId parse(String period) {
    try {
      return new PeriodId(period);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }
}
