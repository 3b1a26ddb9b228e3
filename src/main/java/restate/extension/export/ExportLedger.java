package restate.extension.export;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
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

  /** The last entry for each {@link ExportSettings#destination} that has ever been exported to. */
  record Sent(Map<String, ExportEntry> byDestination) {}

  /** Records that the table shows the rollup as of the run {@code through}. */
  @JsonTypeName("export")
  record ExportEntry(RunStamp run, String name, String table, String destination, long through)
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
        .map(sent -> sent.byDestination().get(export.destination()))
        .filter(last -> last.name().equals(export.rollup()))
        .map(ExportEntry::through);
  }

  /** Names the tables that have been exported to, apart from those of these exports. */
  static Stream<String> formerTargets(Ledger ledger, List<ExportSettings> present) {
    List<String> destinations = present.stream().map(ExportSettings::destination).toList();
    return ledger.state(INSTANCE).stream()
        .flatMap(sent -> sent.byDestination().values().stream())
        .filter(last -> !destinations.contains(last.destination()))
        .map(ExportEntry::table);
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
            .putAll(state.map(Sent::byDestination).orElse(Map.of()))
            .put(export.destination(), export)
            .buildKeepingLast());
  }
}
