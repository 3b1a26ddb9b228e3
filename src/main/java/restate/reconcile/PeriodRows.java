package restate.reconcile;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import restate.archive.PeriodRequest;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.rows.compare.RowSet;

/**
 * One period's rows in the table, on their way to a version that gives them. A file belongs to that
 * version if the table has all its rows. The rows that are left over become {@link RecoveredRows}.
 */
public final class PeriodRows implements AutoCloseable {
  private final RowArchiver source;
  private final PeriodId period;
  private final PeriodRequest.Input dump;
  private final RowSet unexplained;
  private final long unreadable;
  private final Map<String, PeriodRequest.Input> inputs = new TreeMap<>();

  PeriodRows(RowArchiver source, PeriodId period, PeriodRequest.Input dump, long lines) {
    this.source = source;
    this.period = period;
    this.dump = dump;
    this.unexplained = source.recovery().rowsOf(period, dump);
    this.unreadable = lines - unexplained.size();
  }

  /**
   * Accepts each candidate whose rows are all unexplained. The largest come first, since a table
   * that has all of a file also has all of a shorter form of it. An empty file proves nothing.
   */
  public void explainBy(Stream<PeriodRequest.Input> candidates) {
    if (unreadable > 0) {
      // The copy is kept whole, since its lines and its rows no longer correspond.
      return;
    }
    candidates
        .map(input -> Map.entry(input, source.countRows(period, input)))
        .filter(candidate -> candidate.getValue() > 0)
        .sorted(Comparator.comparingLong(candidate -> -candidate.getValue()))
        .map(Map.Entry::getKey)
        .forEachOrdered(this::acceptIfAllPresent);
  }

  /** Returns true if these very bytes have been accepted. */
  public boolean comeFrom(PeriodRequest.Input file) {
    PeriodRequest.Input accepted = inputs.get(file.name());
    return accepted != null && accepted.copy().sha256().equals(file.copy().sha256());
  }

  /** Returns how many rows no accepted file gives. */
  public long unexplained() {
    return unexplained.size() + unreadable;
  }

  /**
   * Archives the unexplained rows, and returns the version. A row that restate could not have
   * loaded, such as one without an event time, is a reject of that version.
   */
  public Version archive() {
    if (unreadable > 0) {
      inputs.put(dump.name(), source.recovery().keepWhole(period, dump));
    } else {
      source
          .recovery()
          .keep(period, dump, unexplained)
          .ifPresent(rest -> inputs.put(rest.name(), rest));
    }
    return source.adopted(
        PeriodRequest.of(period, Version.Kind.ADOPT, List.copyOf(inputs.values())));
  }

  /** Frees the space of the copy before the run ends. */
  @Override
  public void close() {
    unexplained.close();
    dump.copy().location().deleteQuietly();
  }

  private void acceptIfAllPresent(PeriodRequest.Input file) {
    if (inputs.containsKey(file.name())) {
      return;
    }
    try (RowSet own = source.recovery().rowsOf(period, file)) {
      RowSet.Difference found = unexplained.compare(own);
      if (found.onlyThere().isEmpty()) {
        unexplained.retain(found.onlyHere());
        inputs.put(file.name(), file);
      }
    }
  }
}
