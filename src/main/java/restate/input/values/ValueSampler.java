package restate.input.values;

import java.util.function.BiPredicate;
import java.util.function.Predicate;
import restate.input.FieldMatcher;
import restate.input.InputFile;
import restate.input.InputFormats;
import restate.input.RawRecord;
import restate.input.RawRecordReader;
import restate.input.ReadHints;
import restate.model.Column;
import restate.model.ReadSpec;

/** Reads a file again for the text in some of its columns. */
public record ValueSampler(InputFile file, ReadSpec recipe) {
  private static final int MANY = 20;

  /**
   * Whether the values that can be read in one way only are enough to speak for those that can be
   * read in two: a fifth of them all, or a twentieth if they are many.
   */
  static boolean isEnough(long certain, long ambiguous) {
    return certain > 0 && certain * (isMany(certain) ? 20 : 5) >= certain + ambiguous;
  }

  /** Whether these are too many values to be slips. */
  static boolean isMany(long values) {
    return values >= MANY;
  }

  boolean isLegacy() {
    return file.hints().rules() == ReadHints.Rules.LEGACY;
  }

  /** Shows the visitor the first so many records, for as long as it answers true. */
  void visit(long limit, Predicate<Column> wanted, BiPredicate<Column, String> visitor) {
    FieldMatcher matcher = new FieldMatcher(recipe.names());
    try (RawRecordReader records = InputFormats.open(file.withoutProgress(), recipe)) {
      long left = limit;
      for (RawRecord record; left-- > 0 && (record = records.next()) != null; ) {
        int[] columns = matcher.columnsOf(record.names());
        for (int i = 0; i < record.values().size(); i++) {
          if (columns[i] >= 0
              && record.values().get(i) instanceof String text
              && wanted.test(recipe.columns().get(columns[i]))
              && !visitor.test(recipe.columns().get(columns[i]), text.strip())) {
            return;
          }
        }
      }
    }
  }
}
