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
 * The format of a file's standard lines, which need no judgement: one record on each line, with
 * every field present and each value in its most common spelling. The {@code cluster} route has
 * Hive read such lines. It must give exactly the values that {@link RowParser} would, and leave
 * every other line to that class.
 *
 * @param fields the fields in file order
 */
public record FastLineFormat(
    SimpleCsvFile text, ReadSpec readSpec, List<Field> fields, Point point) {

  /**
   * One field of a line.
   *
   * @param column the position of its column in the table, or -1 if it has no column
   */
  public record Field(int column, ColumnType type, boolean isEventTime) {}

  /** When a point in a number is known to be the decimal mark. */
  public enum Point {
    ALWAYS,
    /** A point is the decimal mark unless it could separate thousands, as in 1.234. */
    UNLESS_DOUBTFUL,
    NEVER;

    boolean allows(int wholeDigits, int fractionDigits, long whole) {
      return this == ALWAYS
          || (this == UNLESS_DOUBTFUL && (fractionDigits != 3 || wholeDigits > 3 || whole == 0));
    }
  }

  /** Returns the format, or empty if every line of the file needs the general reader. */
  public static Optional<FastLineFormat> of(
      RawRecordReader records, ReadSpec readSpec, RowShape shape, DecimalMarkDetector marks) {
    if (readSpec.read().backslashEscapes()
        || !shape.limits().characters().isEmpty()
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

  private static Field field(int inReadSpec, ReadSpec readSpec, RowShape shape) {
    if (inReadSpec < 0) {
      return new Field(-1, ColumnType.STRING, false);
    }
    String name = readSpec.names().get(inReadSpec);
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
