package restate.extension;

import java.util.List;
import java.util.Optional;
import restate.config.TableSettings;
import restate.ledger.Ledger;
import restate.model.PeriodId;

/** An extension that can keep {@code wait} and the markers from passing an hour. */
public interface Gate extends Extension {
  /** Returns its reasons, if any, for readers to wait. It connects to nothing. */
  List<Hold> holds(TableSettings table, Ledger ledger);

  /** Returns the first period that it has delivered only in part, if there is one. */
  default Optional<PeriodId> openPeriod(Ledger ledger) {
    return Optional.empty();
  }

  /**
   * Returns true if each file that it lands has rows of all senders, whatever the name suggests.
   */
  default boolean mergesSenders(Ledger ledger) {
    return false;
  }
}
