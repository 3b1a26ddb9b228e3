package restate.command.verify;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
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

  /** A difference that has been reported. */
  interface Reported {
    /** Records it too, so that readers of these hours wait until it is mended. */
    void holding(Collection<EventHour> hours, Until until);
  }

  /** Reports a difference in the table or its archive. */
  @CanIgnoreReturnValue
  Reported add(String period, VerifyResult.Check check, String message, String remedy) {
    differences.add(new VerifyResult.Difference(period, Wording.label(check), message, remedy));
    return (hours, until) -> keep(period, check, hours, remedy, until);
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
   * Records a difference that has been reported.
   *
   * @param remedy empty if no command mends it
   */
  void keep(
      String period,
      VerifyResult.Check check,
      Collection<EventHour> hours,
      String remedy,
      Until until) {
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
            check == VerifyResult.Check.ROWS,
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
    boolean ofTable =
        Stream.of(VerifyResult.Check.values()).map(Wording::label).anyMatch(old.check()::equals);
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
