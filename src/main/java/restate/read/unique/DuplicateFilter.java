package restate.read.unique;

import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowSink;

/** Passes on a period's records, without the rows at the positions that are duplicates. */
public final class DuplicateFilter implements RowSink {
  private final BitSet positions;
  private final RowSink next;
  private final Consumer<Instant> duplicates;
  private int position;
  private int nextDuplicate;

  private DuplicateFilter(BitSet positions, RowSink next, Consumer<Instant> duplicates) {
    this.positions = positions;
    this.next = next;
    this.duplicates = duplicates;
    this.nextDuplicate = positions.nextSetBit(0);
  }

  /** Returns the sink for all records. The consumer gets the event time of each duplicate. */
  public static RowSink of(BitSet positions, RowSink next, Consumer<Instant> duplicates) {
    return positions.isEmpty() ? next : new DuplicateFilter(positions, next, duplicates);
  }

  /**
   * Returns the positions as they are if only the chosen files are read.
   *
   * @param rows how many rows each file has
   */
  static BitSet positionsAmong(BitSet positions, List<Integer> rows, IntPredicate isChosen) {
    BitSet among = new BitSet();
    int passed = 0;
    int chosen = 0;
    for (int file = 0; file < rows.size(); file++) {
      if (isChosen.test(file)) {
        int shift = chosen;
        positions.get(passed, passed + rows.get(file)).stream()
            .forEach(at -> among.set(shift + at));
        chosen += rows.get(file);
      }
      passed += rows.get(file);
    }
    return among;
  }

  @Override
  public void rows(RowBatch rows) {
    int count = rows.size();
    for (int done = 0; done < count; ) {
      int kept =
          nextDuplicate < 0 ? count - done : Math.min(count - done, nextDuplicate - position);
      if (kept == 0) {
        duplicates.accept(rows.eventTime(done++));
        nextDuplicate = positions.nextSetBit(++position);
      } else {
        next.rows(rows.slice(done, kept));
        position += kept;
        done += kept;
      }
    }
  }

  @Override
  public void reject(Reject reject) {
    next.reject(reject);
  }

  @Override
  public void dropped() {
    next.dropped();
  }
}
