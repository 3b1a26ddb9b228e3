package restate.extension.mirror;

import com.fasterxml.jackson.annotation.JsonTypeName;
import restate.ledger.Entry;
import restate.ledger.LedgerExtension;
import restate.ledger.RunStamp;

/** The mirror's part of the ledger: its last recorded state. */
final class MirrorLedger {
  static final LedgerExtension<MirrorState> PART =
      LedgerExtension.of("mirror", MirrorState.class)
          .on(MirrorEntry.class, (old, entry) -> entry.state());

  private MirrorLedger() {}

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
}
