package restate.command.load;

import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import restate.error.Refusal;
import restate.ledger.Ledger;
import restate.model.PeriodId;

/**
 * What sets one load of {@code load --watch} apart from a load on its own.
 *
 * @param refusals those of the last round, by the digits of the periods whose files have not
 *     changed since
 * @param stopping turns true when no further period is to be begun
 */
public record Round(Map<String, Refusal> refusals, BooleanSupplier stopping) {
  /**
   * How long a file must have been unchanged. A watcher sees most files while they are written, and
   * cannot see every writer.
   */
  public static final Duration QUIET = Duration.ofSeconds(1);

  boolean isLast() {
    return stopping.getAsBoolean();
  }

  /** Refuses the period again without reading its files, unless its refusal has been lifted. */
  void repeatRefusal(PeriodId period, Ledger ledger) {
    Refusal refusal = refusals.get(period.digits());
    if (refusal != null && ledger.refusal(period).isPresent()) {
      throw refusal;
    }
  }
}
