package restate.extension.delta;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import java.util.Optional;
import restate.ledger.Entry;
import restate.ledger.LedgerExtension;
import restate.ledger.RunHistory;
import restate.ledger.RunStamp;

/** The Delta copy's part of the ledger: its last recorded state. */
enum DeltaLedger implements LedgerExtension<DeltaState> {
  INSTANCE;

  private static final String HISTORY_FIELD = "delta_version";

  /** Records how far the copy has come. It supersedes the previous entry of this type. */
  @JsonTypeName("delta")
  record DeltaEntry(RunStamp run, DeltaState mark) implements Entry.OfExtension {
    @Override
    public String summary() {
      return "delta sync";
    }

    @Override
    public boolean followsTable() {
      return true;
    }

    /** Annotates a run with the Delta version that shows the table as that run left it. */
    @Override
    public Optional<RunHistory.Annotation> annotation() {
      return mark.begun() != null
          ? Optional.empty()
          : Optional.of(
              new RunHistory.Annotation(
                  mark.run(), HISTORY_FIELD, mark.version(), "Delta version " + mark.version()));
    }
  }

  @Override
  public String id() {
    return "delta";
  }

  @Override
  public Class<DeltaState> stateType() {
    return DeltaState.class;
  }

  @Override
  public List<Class<? extends Entry.OfExtension>> entryTypes() {
    return List.of(DeltaEntry.class);
  }

  @Override
  public DeltaState apply(Optional<DeltaState> state, Entry.OfExtension entry) {
    return ((DeltaEntry) entry).mark();
  }

  @Override
  public List<String> historyFields() {
    return List.of(HISTORY_FIELD);
  }
}
