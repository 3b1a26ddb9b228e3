package restate.model;

import org.jspecify.annotations.Nullable;

/**
 * The details of how one file is written. The ledger records them, so that the file gives the same
 * rows again, whatever a later release would detect. A component is null if reading the file never
 * needed it.
 *
 * @param delimiting null unless the file, or a Kafka value in it, is delimited text
 * @param decimalMark the mark used to read numbers such as 1,234, in which the mark could also be a
 *     thousands separator
 */
public record Dialect(
    ReadSettings.Format format,
    @Nullable String encoding,
    @Nullable Character lineBreak,
    @Nullable Delimiting delimiting,
    @Nullable DateOrder dateOrder,
    @Nullable Character decimalMark) {

  /**
   * How lines are split into fields.
   *
   * @param padded whether a space always follows the delimiter
   * @param headerLine the line number of the header, or 0 if there is no header
   * @param width the number of fields in a row, not counting empty trailing fields
   * @param trailingWidth the number of fields in a row, counting empty trailing fields
   */
  public record Delimiting(
      char delimiter,
      boolean padded,
      long headerLine,
      int width,
      int trailingWidth,
      @Nullable Boolean quotes) {}

  /** Returns the dialect of a file that is not text. */
  public static Dialect of(ReadSettings.Format format, @Nullable Delimiting delimiting) {
    return new Dialect(format, null, null, delimiting, null, null);
  }

  public Dialect withValues(@Nullable DateOrder order, @Nullable Character mark) {
    return new Dialect(format, encoding, lineBreak, delimiting, order, mark);
  }

  /** Adds what reading another part of the same file has needed. The two must not contradict. */
  public Dialect plus(Dialect other) {
    return new Dialect(
        format,
        encoding,
        lineBreak,
        delimiting == null || delimiting.quotes() == null ? other.delimiting : delimiting,
        dateOrder != null ? dateOrder : other.dateOrder,
        decimalMark != null ? decimalMark : other.decimalMark);
  }

  /** Returns true if the two dialects could give different values for the same bytes. */
  public boolean contradicts(Dialect other) {
    return differ(encoding, other.encoding)
        || differ(dateOrder, other.dateOrder)
        || differ(decimalMark, other.decimalMark)
        || (delimiting != null
            && other.delimiting != null
            && differ(delimiting.quotes(), other.delimiting.quotes()));
  }

  private static boolean differ(@Nullable Object one, @Nullable Object other) {
    return one != null && other != null && !one.equals(other);
  }
}
