package restate.extension.mirror;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import java.util.Optional;
import restate.ledger.Entry;
import restate.ledger.LedgerExtension;
import restate.ledger.RunStamp;

/** The mirror's part of the ledger: its last recorded state. */
enum MirrorLedger implements LedgerExtension<MirrorState> {
  INSTANCE;

  /** Supersedes the previous entry of this type. */
  @JsonTypeName("mirror")
  record MirrorEntry(RunStamp run, MirrorState state) implements Entry.OfExtension {
    @Override
    public String summary() {
      return (state.isPromoted() ? "promoted, after run " : "mirror of run ")
          + state.seen().position().run()
          + " of the primary";
    }

    @Override
    public boolean followsTable() {
      return false;
    }
  }

  @Override
  public String id() {
    return "mirror";
  }

  @Override
  public Class<MirrorState> stateType() {
    return MirrorState.class;
  }

  @Override
  public List<Class<? extends Entry.OfExtension>> entryTypes() {
    return List.of(MirrorEntry.class);
  }

  @Override
  public MirrorState apply(Optional<MirrorState> state, Entry.OfExtension entry) {
    return ((MirrorEntry) entry).state();
  }
}
