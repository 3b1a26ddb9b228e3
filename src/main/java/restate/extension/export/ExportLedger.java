package restate.extension.export;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.ledger.RunStamp;

/**
 * The exports' part of the ledger. It repeats what each database's own mark says, so that {@code
 * status} and an idle run need no connection.
 */
enum ExportLedger implements LedgerExtension<ExportLedger.Sent> {
  INSTANCE;

  /** The last entry of each rollup's export. */
  record Sent(Map<String, ExportEntry> byName) {}

  /** Records that the table shows the rollup as of the run {@code through}. */
  @JsonTypeName("export")
  record ExportEntry(RunStamp run, String name, String table, long through)
      implements Entry.OfExtension {
    @Override
    public String summary() {
      return "export " + name;
    }

    @Override
    public boolean followsTable() {
      return true;
    }
  }

  /** Returns the last run that the configured table is known to show. */
  static Optional<Long> lastSent(Ledger ledger, ExportSettings export) {
    return ledger
        .state(INSTANCE)
        .map(sent -> sent.byName().get(export.rollup()))
        .filter(last -> last.table().equals(export.target()))
        .map(ExportEntry::through);
  }

  @Override
  public String id() {
    return "export";
  }

  @Override
  public Class<Sent> stateType() {
    return Sent.class;
  }

  @Override
  public List<Class<? extends Entry.OfExtension>> entryTypes() {
    return List.of(ExportEntry.class);
  }

  @Override
  public Sent apply(Optional<Sent> state, Entry.OfExtension entry) {
    ExportEntry export = (ExportEntry) entry;
    return new Sent(
        ImmutableMap.<String, ExportEntry>builder()
            .putAll(state.map(Sent::byName).orElse(Map.of()))
            .put(export.name(), export)
            .buildKeepingLast());
  }
}
