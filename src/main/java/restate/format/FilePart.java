package restate.format;

import java.util.List;
import java.util.stream.LongStream;

/**
 * A range of a file's bytes. Each record belongs to exactly one of the parts that cover a file: a
 * line to the part in which it starts, and so does an Avro block, an ORC stripe or a row group.
 *
 * @param end {@link Long#MAX_VALUE} for the last part
 */
public record FilePart(long start, long end) {
  public static final FilePart WHOLE = new FilePart(0, Long.MAX_VALUE);

  /** Thrown if a part cannot be read on its own, as when a record runs on into the next part. */
  public static final class NotSeparable extends RuntimeException {}

  /** Cuts a file into equal parts of at most this many bytes. */
  public static List<FilePart> covering(long size, long most) {
    long count = Math.max(1, (size + most - 1) / most);
    long length = (size + count - 1) / count;
    return LongStream.range(0, count)
        .mapToObj(
            at -> new FilePart(at * length, at + 1 == count ? Long.MAX_VALUE : (at + 1) * length))
        .toList();
  }

  public boolean isFirst() {
    return start == 0;
  }

  public boolean isLast() {
    return end == Long.MAX_VALUE;
  }

  public boolean isWhole() {
    return equals(WHOLE);
  }

  /**
   * Returns the number that a reader gives to the line before this part. The true one is not known,
   * and this one is high enough that no line of a later part is taken for the header.
   */
  public long lineBefore() {
    return isFirst() ? 0 : 1L << 40;
  }
}
