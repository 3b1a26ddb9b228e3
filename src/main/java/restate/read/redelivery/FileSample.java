package restate.read.redelivery;

import java.nio.ByteBuffer;

/**
 * What is kept of one file's rows, to compare it with others.
 *
 * @param byKey the rows that have a {@code unique} key
 * @param hasFractions whether its event times are finer than seconds
 */
public record FileSample(HashSample byTime, HashSample byKey, boolean hasFractions) {

  /** Returns the sample of this part of a file together with another. */
  FileSample plus(FileSample other) {
    return new FileSample(
        byTime.plus(other.byTime), byKey.plus(other.byKey), hasFractions || other.hasFractions);
  }

  FileSample thinnedTo(int capacity) {
    return new FileSample(byTime.thinnedTo(capacity), byKey.thinnedTo(capacity), hasFractions);
  }

  /** Returns how many bytes {@link #writeTo} puts. */
  int storedSize() {
    return byTime.storedSize() + byKey.storedSize() + 1;
  }

  void writeTo(ByteBuffer out) {
    byTime.writeTo(out);
    byKey.writeTo(out);
    out.put((byte) (hasFractions ? 1 : 0));
  }

  static FileSample readFrom(ByteBuffer in) {
    return new FileSample(HashSample.readFrom(in), HashSample.readFrom(in), in.get() != 0);
  }

  /** Returns true if {@code unique} can take out most of its rows when they come again. */
  boolean isKeyed() {
    return 2 * byKey.rows() > byTime.rows();
  }
}
