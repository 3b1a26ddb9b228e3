package restate.extension.export;

import java.io.IOException;
import java.sql.SQLException;
import java.util.PrimitiveIterator;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import restate.storage.Workers;

/**
 * The rows in which a serving table differs from its rollup, within some times. Rows are matched by
 * a 64-bit hash, so the heap holds 40 bytes for each and the rows themselves go to temporary files.
 * A changed row is both stale and missing.
 */
final class RowDifference implements AutoCloseable {

  private final RollupLines wanted;
  private final RowSpool stale = new RowSpool();
  private final RowSpool missing = new RowSpool();
  private long wantedSum;

  RowDifference(RollupLines wanted) throws IOException {
    this.wanted = wanted;
  }

  /** Reads both sides at the same time, and changes neither. */
  void find() throws SQLException, IOException {
    if (wanted.times().isEmpty()) {
      return;
    }
    try (RowSpool servedKeys = new RowSpool();
        RowSpool wantedRows = new RowSpool()) {
      CompletableFuture<ServedHashes> reading =
          Workers.start(() -> ServedHashes.read(wanted.table(), wanted.times(), servedKeys));
      try {
        wanted.forEach(wantedRows::add);
      } finally {
        Workers.awaitQuietly(reading);
      }
      compare(wantedRows, servedKeys, Workers.await(reading));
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

  /** Reads the serving table again, and returns true if it now has the rollup's rows. */
  boolean isGone() throws SQLException, IOException {
    long[] sum = {0};
    wanted.table().read(wanted.times(), row -> sum[0] += ServedHashes.hash(RowSpool.line(row)));
    return sum[0] == wantedSum;
  }

  @Override
  public void close() throws IOException {
    try (stale) {
      missing.close();
    }
  }

  private void compare(RowSpool wantedRows, RowSpool servedKeys, ServedHashes served)
      throws SQLException, IOException {
    wantedRows.forEachLine(
        line -> {
          long hash = ServedHashes.hash(line);
          wantedSum += hash;
          if (!served.match(hash)) {
            missing.add(line);
          }
        });
    if (!served.allAreMatched()) {
      PrimitiveIterator.OfInt row = IntStream.iterate(0, at -> at + 1).iterator();
      servedKeys.forEachLine(
          key -> {
            if (!served.isMatched(row.nextInt())) {
              stale.add(key);
            }
          });
    }
  }
}
