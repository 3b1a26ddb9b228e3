package restate.extension.export;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.ledger.RunStamp;
import restate.model.ErasedValues;
import restate.model.Omittable;

/**
 * The exports' part of the ledger. It repeats what each database's own mark says, so that {@code
 * status} and an idle run need no connection.
 */
final class ExportLedger {
  static final LedgerExtension<Sent> PART =
      LedgerExtension.of("export", Sent.class).on(ExportEntry.class, Sent::after);

  private ExportLedger() {}

  /** The last entry for each {@link ExportSettings#destination} that has ever been exported to. */
  record Sent(Map<String, ExportEntry> byDestination) {
    private static Sent after(Optional<Sent> old, ExportEntry entry) {
      Map<String, ExportEntry> last =
          new LinkedHashMap<>(old.map(Sent::byDestination).orElse(Map.of()));
      last.put(entry.destination(), entry);
      return new Sent(last);
    }
  }

  /**
   * Records that the table shows the rollup as of the run {@code through}.
   *
   * @param erasures how many of the ledger's erasures that run had done
   * @param holds the event table's columns whose values it can have, or null if that is not known
   */
  @JsonTypeName("export")
  record ExportEntry(
      RunStamp run,
      String name,
      String table,
      String destination,
      long through,
      @Omittable int erasures,
      @Omittable @Nullable List<String> holds)
      implements Entry.OfExtension {
    /** Returns the entry for a table that its owner has dropped or emptied. */
    ExportEntry forgotten(RunStamp by) {
      return new ExportEntry(by, name, table, destination, 0, erasures, List.of());
    }

    /** Returns whether the table may have values of a column that were erased after it was sent. */
    boolean mayHaveErased(Ledger ledger, ErasedValues values) {
      String column = values.column();
      return (holds == null
              || holds.contains(column)
              || values.computed().stream().map(ErasedValues::column).anyMatch(holds::contains))
          && ledger.erasures().requests().stream()
              .skip(erasures)
              .anyMatch(request -> request.column().equals(column) && !request.hashes().isEmpty())
          && ledger.erasures().mayHaveReached(ledger, erasures);
    }

    @Override
    public String summary() {
      return "export " + name;
    }
  }

  /** Returns the last run that the configured table is known to show. */
  static Optional<Long> lastSent(Ledger ledger, ExportSettings export) {
    return ledger
        .state(PART)
        .map(sent -> sent.byDestination().get(export.destination()))
        .filter(last -> last.name().equals(export.rollup()))
        .map(ExportEntry::through);
  }

  /** Returns the last entry of each table that has been exported to, apart from these. */
  static Stream<ExportEntry> former(Ledger ledger, List<ExportSettings> present) {
    List<String> destinations = present.stream().map(ExportSettings::destination).toList();
    return ledger.state(PART).stream()
        .flatMap(sent -> sent.byDestination().values().stream())
        .filter(last -> !destinations.contains(last.destination()));
  }
}
