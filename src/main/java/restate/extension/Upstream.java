package restate.extension;

import java.util.Optional;
import restate.config.TableSettings;
import restate.ledger.Ledger;
import restate.model.PeriodRange;

/** The source from which a table gets its files, in place of a landing folder. */
public interface Upstream {
  /** Returns the table's settings, with those that it has taken from the source in earlier runs. */
  TableSettings settings();

  /**
   * Returns the settings as the source gives them now, or {@link #settings} if it is unreadable.
   */
  TableSettings refreshedSettings();

  /** Reads the source for {@code doctor}. Returns what it found, or fails. */
  String check(Ledger ledger);

  /** Reads the source, and returns a number that changes whenever it has something new. */
  long position();

  /** Does the work of {@code load}. */
  void load(RunContext context, Optional<PeriodRange> range);
}
