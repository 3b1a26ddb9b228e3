package restate.input.fastpath;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import restate.input.FieldMatcher;
import restate.input.RawRecordReader;
import restate.input.RowParser;
import restate.input.csv.SimpleCsvFile;
import restate.input.values.DecimalMarkDetector;
import restate.model.ColumnType;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.TimePattern;

/**
 * The form of a file's lines that need no judgement: one record a line, of the full width, each
 * value in its commonest spelling. Whoever reads such a line must find just what {@link RowParser}
 * would, and leave every other line to it.
 *
 * @param fields in file order
 */
public record FastLineFormat(SimpleCsvFile text, ReadSpec recipe, List<Field> fields, Point point) {

  /**
   * One field.
   *
   * @param column its position in the table, or -1 if it fills none
   */
  public record Field(int column, ColumnType type, boolean isEventTime) {}

  /** When a point in a number is known to be the decimal mark. */
  public enum Point {
    ALWAYS,
    /** Unless it could separate thousands, as in 1.234. */
    UNLESS_DOUBTFUL,
    NEVER;

    boolean allows(int wholeDigits, int fractionDigits, long whole) {
      return this == ALWAYS
          || (this == UNLESS_DOUBTFUL && (fractionDigits != 3 || wholeDigits > 3 || whole == 0));
    }
  }

  /** Empty if every line of the file needs the general reader. */
  public static Optional<FastLineFormat> of(
      RawRecordReader records, ReadSpec readSpec, RowShape shape, DecimalMarkDetector marks) {
    if (!shape.limits().characters().isEmpty()
        || shape.limits().nullText().isPresent()
        || TimePattern.of(readSpec.read().timeFormat()) != null) {
      return Optional.empty();
    }
    int[] columns = new FieldMatcher(readSpec.names()).columnsOf(records.names().orElse(null));
    List<Field> fields = IntStream.of(columns).mapToObj(at -> field(at, readSpec, shape)).toList();
    return records
        .simpleCsv()
        .filter(text -> text.width() == fields.size() && text.timeField() >= 0)
        .filter(text -> fields.get(text.timeField()).isEventTime())
        .filter(text -> fields.stream().allMatch(FastLineFormat::isPlain))
        .map(text -> new FastLineFormat(text, readSpec, fields, point(readSpec, fields, marks)));
  }

  private static Field field(int inRecipe, ReadSpec readSpec, RowShape shape) {
    if (inRecipe < 0) {
      return new Field(-1, ColumnType.STRING, false);
    }
    String name = readSpec.names().get(inRecipe);
    int column = shape.indexOf(name);
    return new Field(column, shape.columns().get(column).type(), name.equals(readSpec.eventTime()));
  }

  private static boolean isPlain(Field field) {
    return switch (field.type().kind()) {
      case BINARY, TIMESTAMP_WITH_LOCAL_TIME_ZONE, ARRAY, MAP, STRUCT -> false;
      case VARCHAR, CHAR -> !field.isEventTime();
      default -> true;
    };
  }

  private static Point point(ReadSpec readSpec, List<Field> fields, DecimalMarkDetector marks) {
    Character given = readSpec.read().decimalMark();
    if (given != null) {
      return given == '.' ? Point.ALWAYS : Point.NEVER;
    }
    boolean shown =
        fields.stream().anyMatch(field -> field.type().isFractional()) && marks.startsWithPoints();
    return shown ? Point.ALWAYS : Point.UNLESS_DOUBTFUL;
  }
}
