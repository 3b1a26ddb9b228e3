package restate.extension;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.ledger.Findings;
import restate.ledger.Ledger;
import restate.model.EventHour;
import restate.model.PeriodId;

/**
 * A finding of {@code verify}, with the step that fixes it. One without a remedy is only a note.
 *
 * @param subject the period that differs, or {@link #WHOLE_TABLE}
 * @param holdsReaders whether readers would get wrong rows, and the ledger alone does not show it
 */
public record Discrepancy(
    String subject, String message, @Nullable String remedy, boolean holdsReaders) {
  public static final String WHOLE_TABLE = "all";

  /** Returns a finding that belongs to no period. */
  public static Discrepancy of(String message, String remedy) {
    return new Discrepancy(WHOLE_TABLE, message, remedy, false);
  }

  public static Discrepancy of(PeriodId period, String message, String remedy) {
    return new Discrepancy(period.digits(), message, remedy, false);
  }

  public static Discrepancy note(String message) {
    return new Discrepancy(WHOLE_TABLE, message, null, false);
  }

  /**
   * Returns this finding as one that holds {@code wait} until the audit passes. The audit is
   * repeated after the command that the remedy names.
   */
  public Discrepancy holdingReaders() {
    return new Discrepancy(subject, message, remedy, true);
  }

  /** Returns what the ledger keeps of it, if it holds readers. */
  public Optional<Findings.Finding> toFinding(String check, boolean deep, Ledger ledger) {
    if (!holdsReaders || remedy == null) {
      return Optional.empty();
    }
    PeriodId period = subject.equals(WHOLE_TABLE) ? null : new PeriodId(subject);
    List<EventHour> hours =
        Optional.ofNullable(period)
            .flatMap(one -> ledger.period(one).current())
            .map(version -> List.copyOf(version.hours().keySet()))
            .orElse(null);
    return Optional.of(new Findings.Finding(check, period, hours, deep, null, remedy));
  }
}
