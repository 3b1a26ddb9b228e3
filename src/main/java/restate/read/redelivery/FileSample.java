package restate.read.redelivery;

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

  /** Returns true if {@code unique} can take out most of its rows when they come again. */
  boolean isKeyed() {
    return 2 * byKey.rows() > byTime.rows();
  }
}
