package restate.extension.delta;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.Optional;
import restate.ledger.Entry;
import restate.ledger.LedgerExtension;
import restate.ledger.RunStamp;

/** The Delta copy's part of the ledger: its last recorded state. */
final class DeltaLedger {
  private static final String HISTORY_FIELD = "delta_version";

  static final LedgerExtension<DeltaState> PART =
      LedgerExtension.of("delta", DeltaState.class)
          .on(DeltaEntry.class, (old, entry) -> entry.mark())
          .withHistoryField(HISTORY_FIELD);

  private DeltaLedger() {}

  /** Records how far the copy has come. It supersedes the previous entry of this type. */
  @JsonTypeName("delta")
  record DeltaEntry(RunStamp run, DeltaState mark) implements Entry.OfExtension {
    @Override
    public String summary() {
      return "delta sync";
    }

    /** Annotates a run with the Delta version that shows the table as that run left it. */
    @Override
    public Optional<Entry.Annotation> annotation() {
      return mark.begun() != null
          ? Optional.empty()
          : Optional.of(
              new Entry.Annotation(
                  mark.run(), HISTORY_FIELD, mark.version(), "Delta version " + mark.version()));
    }
  }
}
