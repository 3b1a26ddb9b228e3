package restate.datafile.parquet;

import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import restate.format.batch.Words;

/** Works out the statistics of a page. */
final class Bounds {
  /** Longer bounds are cut, since a writer keeps them all until it writes the footer. */
  private static final int MOST_BYTES = 256;

  private Bounds() {}

  /**
   * Returns the least and greatest of the values, with this count of nulls. An INT96 has no order.
   * Values with a NaN get no statistics, as engines that take it for the greatest would skip it.
   */
  static Statistics<?> of(PlainValues values, int nulls) {
    Statistics<?> bounds = Statistics.createStats(values.type());
    bounds.incrementNumNulls(nulls);
    if (values.count() > 0) {
      switch (values.type().getPrimitiveTypeName()) {
        case BOOLEAN -> ofBooleans(values, bounds);
        case INT32 -> ofInts(values, bounds);
        case INT64 -> ofLongs(values, bounds);
        case FLOAT -> ofFloats(values, bounds);
        case DOUBLE -> ofDoubles(values, bounds);
        case BINARY -> ofBytes(values, Integer.BYTES, 0, bounds);
        case FIXED_LEN_BYTE_ARRAY -> ofBytes(values, 0, Long.MIN_VALUE, bounds);
        case INT96 -> {}
      }
    }
    return bounds.getNanCount() > 0
        ? Statistics.getBuilderForReading(values.type()).build()
        : bounds;
  }

  private static void ofBooleans(PlainValues values, Statistics<?> bounds) {
    for (int at = 0; at < values.size(); at++) {
      bounds.updateStats(values.bytes()[at] != 0);
    }
  }

  private static void ofInts(PlainValues values, Statistics<?> bounds) {
    for (int at = 0; at < values.size(); at += Integer.BYTES) {
      bounds.updateStats(values.intAt(at));
    }
  }

  private static void ofLongs(PlainValues values, Statistics<?> bounds) {
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int at = 0; at < values.size(); at += Long.BYTES) {
      long value = Words.at(values.bytes(), at);
      least = Math.min(least, value);
      greatest = Math.max(greatest, value);
    }
    bounds.updateStats(least);
    bounds.updateStats(greatest);
  }

  private static void ofFloats(PlainValues values, Statistics<?> bounds) {
    for (int at = 0; at < values.size(); at += Float.BYTES) {
      bounds.updateStats(Float.intBitsToFloat(values.intAt(at)));
    }
  }

  private static void ofDoubles(PlainValues values, Statistics<?> bounds) {
    for (int at = 0; at < values.size(); at += Double.BYTES) {
      bounds.updateStats(Double.longBitsToDouble(Words.at(values.bytes(), at)));
    }
  }

  /**
   * Compares values by their first eight bytes, and by the rest only if those are equal.
   *
   * @param skipped the bytes that precede each value
   * @param sign the bit that puts a value before all that lack it, if any does
   */
  private static void ofBytes(PlainValues values, int skipped, long sign, Statistics<?> bounds) {
    int least = 0;
    int greatest = 0;
    long leastStart = Long.MAX_VALUE;
    long greatestStart = Long.MIN_VALUE;
    for (int at = 0; at < values.size(); ) {
      int length = values.lengthAt(at);
      long start =
          Long.reverseBytes(PlainValues.firstBytes(values.bytes(), at + skipped, length - skipped))
              ^ sign
              ^ Long.MIN_VALUE;
      if (start < leastStart || (start == leastStart && compare(values, at, least, skipped) < 0)) {
        least = at;
        leastStart = start;
      }
      if (start > greatestStart
          || (start == greatestStart && compare(values, at, greatest, skipped) > 0)) {
        greatest = at;
        greatestStart = start;
      }
      at += length;
    }
    BinaryTruncator cutter = BinaryTruncator.getTruncator(values.type());
    bounds.updateStats(copy(cutter.truncateMin(view(values, least, skipped), MOST_BYTES)));
    bounds.updateStats(copy(cutter.truncateMax(view(values, greatest, skipped), MOST_BYTES)));
  }

  private static int compare(PlainValues values, int one, int other, int skipped) {
    return Arrays.compareUnsigned(
        values.bytes(),
        one + skipped,
        one + values.lengthAt(one),
        values.bytes(),
        other + skipped,
        other + values.lengthAt(other));
  }

  private static Binary view(PlainValues values, int offset, int skipped) {
    return Binary.fromReusedByteArray(
        values.bytes(), offset + skipped, values.lengthAt(offset) - skipped);
  }

  private static Binary copy(Binary value) {
    return Binary.fromConstantByteArray(value.getBytes());
  }
}
