package restate.model;

import org.jspecify.annotations.Nullable;

/**
 * What one file was found to be. The ledger keeps it, so that the file gives the same rows again
 * whatever a later release would detect. A part is null if reading the file never needed it.
 *
 * @param delimiting null unless the file, or a Kafka value in it, is delimited text
 * @param decimalMark that of numbers such as 1,234, which could also have a thousands separator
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
   * @param headerLine 0 if there is no header
   * @param width of a row, without any empty cells that trail it
   * @param trailingWidth of a row with those cells
   */
  public record Delimiting(
      char delimiter,
      boolean padded,
      long headerLine,
      int width,
      int trailingWidth,
      @Nullable Boolean quotes) {}

  /** For a file that is not text. */
  public static Dialect of(ReadSettings.Format format, @Nullable Delimiting delimiting) {
    return new Dialect(format, null, null, delimiting, null, null);
  }

  public Dialect withValues(@Nullable DateOrder order, @Nullable Character mark) {
    return new Dialect(format, encoding, lineBreak, delimiting, order, mark);
  }

  /** Whether the two could have given other values from the same bytes. */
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
