package restate.extension.export;

import com.google.common.collect.RangeSet;
import com.google.common.io.Closer;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import restate.rows.compare.RowChecksums;
import restate.rows.compare.RowHasher;
import restate.rows.compare.RowSet;
import restate.storage.Workers;

/**
 * The rows in which a serving table differs from its rollup, within some times. The rows wait in
 * temporary files while their hashes are compared. A changed row is both stale and missing.
 */
final class RowDifference implements AutoCloseable {

  private final Closer spools = Closer.create();
  private final RollupLines wanted;
  private RowSpool stale = spools.register(new RowSpool());
  private RowSpool missing = spools.register(new RowSpool());
  private long servedRows;
  private final RowChecksums<String> wantedSum = new RowChecksums<>();

  RowDifference(RollupLines wanted) throws IOException {
    this.wanted = wanted;
  }

  /**
   * Reads both sides at the same time, changes neither, and strikes out the rows that both have.
   */
  void find() throws SQLException, IOException {
    if (wanted.times().isEmpty()) {
      return;
    }
    try (RowSet served = new RowSet();
        RowSet keys = new RowSet();
        RowSet rollup = new RowSet()) {
      CompletableFuture<Long> reading = Workers.start(() -> readServed(served, keys));
      LongConsumer hashes = rollup.andThen(wantedSum.of(""));
      try {
        wanted.forEach(
            line -> {
              hashes.accept(RowHasher.hash(line));
              missing.add(line);
            });
      } finally {
        Workers.awaitQuietly(reading);
      }
      servedRows = Workers.await(reading);
      // Rows that share a key are all stale, because a delete by key takes them all.
      BitSet sharingKeys = keys.repeated();
      served.remove(sharingKeys);
      RowSet.Difference found = served.compare(rollup);
      found.onlyHere().or(sharingKeys);
      stale = only(stale, found.onlyHere());
      missing = only(missing, found.onlyThere());
    } catch (UncheckedExportException e) {
      e.throwCause();
    }
  }

  /** Returns the keys of the rows that the rollup does not have. */
  RowSpool stale() {
    return stale;
  }

  /** Returns the rollup's rows that the serving table does not have. */
  RowSpool missing() {
    return missing;
  }

  boolean isEmpty() {
    return stale.size() + missing.size() == 0;
  }

  /** Returns true if there are stale rows, and no others at these times. */
  boolean allAreStale() {
    return stale.size() > 0 && stale.size() == servedRows;
  }

  RangeSet<Instant> times() {
    return wanted.times();
  }

  /** Reads the serving table again, and returns true if it now has the rollup's rows. */
  boolean isGone() throws SQLException, IOException {
    RowChecksums<String> served = new RowChecksums<>();
    wanted
        .table()
        .read(wanted.times(), row -> served.of("").accept(RowHasher.hash(RowSpool.line(row))));
    return served.differingFrom(wantedSum).isEmpty();
  }

  @Override
  public void close() throws IOException {
    spools.close();
  }

  /** Reads the serving table, takes each row's key for stale, and returns the number of rows. */
  private long readServed(RowSet rows, RowSet keys) {
    ServingTable table = wanted.table();
    try {
      table.read(
          wanted.times(),
          row -> {
            String key = RowSpool.line(row.subList(0, table.keyWidth()));
            rows.accept(RowHasher.hash(RowSpool.line(row)));
            keys.accept(RowHasher.hash(key));
            stale.add(key);
          });
      return stale.size();
    } catch (SQLException | IOException e) {
      throw new UncheckedExportException(e);
    }
  }

  private RowSpool only(RowSpool rows, BitSet chosen) throws SQLException, IOException {
    if (chosen.cardinality() == rows.size()) {
      return rows;
    }
    RowSpool some = spools.register(new RowSpool());
    if (!chosen.isEmpty()) {
      int[] row = {0};
      rows.forEachLine(
          line -> {
            if (chosen.get(row[0]++)) {
              some.add(line);
            }
          });
    }
    return some;
  }
}
