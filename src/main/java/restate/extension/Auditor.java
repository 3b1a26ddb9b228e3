package restate.extension;

import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.ledger.Ledger;
import restate.table.HiveTable;

/** A feature's part of {@code verify}. */
public interface Auditor {
  /** A difference, with the step that mends it. One without such a step is only a note. */
  record Discrepancy(String subject, String message, @Nullable String remedy) {
    public static Discrepancy note(String message) {
      return new Discrepancy("all", message, null);
    }
  }

  List<Discrepancy> audit(Ledger ledger, HiveTable target, boolean deep);
}
