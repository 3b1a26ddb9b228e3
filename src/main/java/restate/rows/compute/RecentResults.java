package restate.rows.compute;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import restate.format.batch.Words;
import restate.model.PackedRows;

/**
 * Remembers a formula's results within a batch, by the cells of its inputs. It turns itself off
 * once it has missed far more often than it has hit.
 */
final class RecentResults {
  private static final int BITS = 10;
  private static final int MOST_NET_MISSES = 256;
  private static final long MIXER = 0x9e3779b97f4a7c15L;

  /** A heavier result is made again, so that the entries take little memory. */
  private static final int HEAVIEST = 1_024;

  private final PackedRows.Vector[] inputs;
  private final boolean[] isText;

  /** For each entry, one more than the row that gave its result, or 0 if it has none. */
  private final int[] rows = new int[1 << BITS];

  private final @Nullable Object[] results = new Object[rows.length];
  private int credit = MOST_NET_MISSES;
  private int entry;

  RecentResults(PackedRows.@Nullable Vector[] vectors) {
    inputs = Arrays.stream(vectors).filter(Objects::nonNull).toArray(PackedRows.Vector[]::new);
    isText = new boolean[inputs.length];
    for (int at = 0; at < inputs.length; at++) {
      isText[at] = PackedRows.Encoding.of(inputs[at].type()) == PackedRows.Encoding.TEXT;
    }
  }

  /** Returns true if an earlier row had the same inputs. Its result is then {@link #found}. */
  boolean find(int row, byte[] bytes) {
    if (credit == 0) {
      return false;
    }
    long hash = 0;
    for (int at = 0; at < inputs.length; at++) {
      long cell = inputs[at].isNull(row) ? 0 : inputs[at].cells()[row];
      hash = (hash + (isText[at] ? hash(bytes, cell) : cell)) * MIXER;
    }
    entry = (int) (hash >>> (Long.SIZE - BITS));
    boolean hit = rows[entry] > 0 && haveSameInputs(rows[entry] - 1, row, bytes);
    credit += hit ? 1 : -1;
    return hit;
  }

  @Nullable Object found() {
    return results[entry];
  }

  /** Remembers the result of the row that has just not been found. */
  void add(int row, @Nullable Object result) {
    if (credit > 0 && PackedRows.weight(result) <= HEAVIEST) {
      rows[entry] = row + 1;
      results[entry] = result;
    }
  }

  private boolean haveSameInputs(int first, int second, byte[] bytes) {
    for (int at = 0; at < inputs.length; at++) {
      PackedRows.Vector input = inputs[at];
      long a = input.cells()[first];
      long b = input.cells()[second];
      boolean same =
          (input.isNull(first) || input.isNull(second))
              ? input.isNull(first) == input.isNull(second)
              : a == b || (isText[at] && isSameText(bytes, a, b));
      if (!same) {
        return false;
      }
    }
    return true;
  }

  private static boolean isSameText(byte[] bytes, long first, long second) {
    int a = PackedRows.start(first);
    int b = PackedRows.start(second);
    return Arrays.equals(
        bytes, a, a + PackedRows.length(first), bytes, b, b + PackedRows.length(second));
  }

  private static long hash(byte[] bytes, long span) {
    int at = PackedRows.start(span);
    int end = at + PackedRows.length(span);
    long hash = 0;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      hash = Long.rotateLeft((hash + Words.at(bytes, at)) * MIXER, Integer.SIZE);
    }
    for (; at < end; at++) {
      hash = 31 * hash + bytes[at];
    }
    return hash;
  }
}
