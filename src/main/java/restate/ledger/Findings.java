package restate.ledger;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.model.EventHour;
import restate.model.PeriodId;

/** The ledger's record of the differences that {@code verify} found, until each is mended. */
public final class Findings {
  public static final LedgerExtension<Found> PART =
      LedgerExtension.of("findings", Found.class).on(Found.class, (old, found) -> found);

  /** The field of {@code status} that lists them. */
  public static final String FIELD = "differences";

  private Findings() {}

  /**
   * One difference. It quotes no row, so an erasure need not look at it.
   *
   * @param check the name of the check, as {@code verify} prints it
   * @param period the period that differs, or null if the difference is not in one period
   * @param hours the event hours whose readers would get wrong rows, or null for all hours
   * @param deep whether it may take {@code --deep} to see it
   * @param version the period's version that differs, if any later one mends it; otherwise null
   */
  public record Finding(
      String check,
      @Nullable PeriodId period,
      @Nullable List<EventHour> hours,
      boolean deep,
      @Nullable Integer version,
      String remedy) {
    /** Returns a sentence that says what was found. */
    public String describe() {
      return "The "
          + check
          + " check of verify failed"
          + (period == null ? "." : " for period " + period + ".");
    }
  }

  /** Lists every finding that stands. It supersedes the previous entry of this type. */
  @JsonTypeName("findings")
  public record Found(RunStamp run, List<Finding> findings) implements Entry.OfExtension {
    @Override
    public String summary() {
      return findings.isEmpty()
          ? "no difference left"
          : Wording.count(findings.size(), "difference") + " found";
    }
  }

  /** Returns the findings that nothing has mended, and whose rows have not all expired. */
  public static List<Finding> standing(Ledger ledger) {
    return ledger.state(PART).stream()
        .flatMap(found -> found.findings().stream())
        .filter(finding -> !isReplaced(finding, ledger) && !hasExpired(finding, ledger))
        .toList();
  }

  private static boolean isReplaced(Finding finding, Ledger ledger) {
    Integer version = finding.version();
    PeriodId period = finding.period();
    return version != null
        && period != null
        && ledger.summary(period).filter(now -> now.version() > version).isPresent();
  }

  private static boolean hasExpired(Finding finding, Ledger ledger) {
    List<EventHour> hours = finding.hours();
    return hours != null && !hours.isEmpty() && hours.stream().noneMatch(ledger.cutoffs()::keeps);
  }
}
