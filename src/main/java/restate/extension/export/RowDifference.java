package restate.extension.export;

import com.google.common.collect.RangeSet;
import com.google.common.io.Closer;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import restate.storage.Workers;

/**
 * The rows in which a serving table differs from its rollup, within some times. Rows are matched by
 * a 64-bit hash, so the heap holds about 50 bytes for each and the rows themselves go to temporary
 * files. A changed row is both stale and missing.
 */
final class RowDifference implements AutoCloseable {

  private final Closer spools = Closer.create();
  private final RollupLines wanted;
  private RowSpool stale = spools.register(new RowSpool());
  private RowSpool missing = spools.register(new RowSpool());
  private long servedRows;
  private long wantedSum;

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
    LongStream.Builder hashes = LongStream.builder();
    CompletableFuture<ServedHashes> reading =
        Workers.start(() -> ServedHashes.read(wanted.table(), wanted.times(), stale));
    try {
      try {
        wanted.forEach(
            line -> {
              hashes.add(ServedHashes.hash(line));
              missing.add(line);
            });
      } finally {
        Workers.awaitQuietly(reading);
      }
      strikeOut(hashes.build().toArray(), Workers.await(reading));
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
    long[] sum = {0};
    wanted.table().read(wanted.times(), row -> sum[0] += ServedHashes.hash(RowSpool.line(row)));
    return sum[0] == wantedSum;
  }

  @Override
  public void close() throws IOException {
    spools.close();
  }

  private void strikeOut(long[] wantedHashes, ServedHashes served)
      throws SQLException, IOException {
    BitSet unserved = new BitSet();
    for (int row = 0; row < wantedHashes.length; row++) {
      wantedSum += wantedHashes[row];
      unserved.set(row, !served.match(wantedHashes[row]));
    }
    servedRows = stale.size();
    missing = only(missing, unserved);
    stale = only(stale, served.unmatchedRows());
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
