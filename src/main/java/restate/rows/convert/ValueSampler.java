package restate.rows.convert;

import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.record.RawRecord;
import restate.model.Column;
import restate.model.ReadSpec;

/**
 * Reads a file again for the text in some of its columns.
 *
 * @param records opens the file's records, with their fields mapped to columns
 */
public record ValueSampler(InputFile file, ReadSpec readSpec, Supplier<RawRecordReader> records) {
  private static final int MANY = 20;

  /**
   * Returns true if there are enough unambiguous values to decide for the ambiguous ones: a fifth
   * of all values, or a twentieth if the unambiguous values are many.
   */
  static boolean isEnough(long certain, long ambiguous) {
    return certain > 0 && certain * (isMany(certain) ? 20 : 5) >= certain + ambiguous;
  }

  /** Returns true if these are too many values to be accidents. */
  static boolean isMany(long values) {
    return values >= MANY;
  }

  boolean isLegacy() {
    return file.hints().rules() == ReadHints.Rules.LEGACY;
  }

  /**
   * Passes the wanted values of up to {@code limit} records to the visitor, until it says false.
   */
  void visit(long limit, Predicate<Column> wanted, BiPredicate<Column, String> visitor) {
    FieldMatcher matcher = new FieldMatcher(readSpec.names());
    try (RawRecordReader again = records.get()) {
      long left = limit;
      for (RawRecord record; left-- > 0 && (record = again.next()) != null; ) {
        int[] columns = matcher.columnsOf(record.names());
        for (int i = 0; i < record.values().size(); i++) {
          if (columns[i] >= 0
              && record.values().get(i) instanceof String text
              && wanted.test(readSpec.columns().get(columns[i]))
              && !visitor.test(readSpec.columns().get(columns[i]), text.strip())) {
            return;
          }
        }
      }
    }
  }
}
