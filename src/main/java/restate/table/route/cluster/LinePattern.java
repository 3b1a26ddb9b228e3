package restate.table.route.cluster;

import static java.util.stream.Collectors.joining;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import restate.input.csv.SimpleCsvFile;
import restate.input.fastpath.FastLineFormat;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.RowShape;

/**
 * A file's {@link FastLineFormat} as a regular expression, with the casts that are safe on what it
 * matches. It is narrower than the format: it matches only what both Hive 3 and 4 read correctly.
 */
final class LinePattern {
  private static final String DATE =
      "(?=[0-9]{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)"
          + "|(?:0[13578]|1[02])-31)|[0-9]{2}(?:[02468][048]|[13579][26])-02-29)"
          + "(19[7-9][0-9]|20[0-9]{2})-([0-9]{2})-([0-9]{2})";
  private static final String CLOCK =
      "[T ]([01][0-9]|2[0-3])(:[0-5][0-9]:[0-5][0-9](?:\\.[0-9]{1,9}+)?+)";

  private static final String TEXT = "((?:(?>[%p]+)|[^%s\\r\\x{feff}\\x{fffd}-\\x{ffff}]++)*+)";

  private final FastLineFormat form;
  private final RowShape shape;
  private final String delimiter;
  private final List<ColumnType> groups = new ArrayList<>(List.of(ColumnType.STRING));
  private final List<String> values;
  private String eventKey = "";

  private LinePattern(FastLineFormat form, RowShape shape) {
    this.form = form;
    this.shape = shape;
    this.delimiter = escaped(String.valueOf(form.text().delimiter()));
    this.values = new ArrayList<>(Collections.nCopies(shape.columns().size(), "NULL"));
  }

  /** Returns how Hive is to read the lines, or empty if it cannot safely read any of them. */
  static Optional<LineShape> of(FastLineFormat form, RowShape shape) {
    // Hive cannot turn a bare NULL into a nested type.
    boolean flat = shape.columns().stream().allMatch(column -> column.type().parts().isEmpty());
    return flat && form.readSpec().read().timeFormat() == null
        ? Optional.of(new LinePattern(form, shape).build())
        : Optional.empty();
  }

  /**
   * Builds the pattern. Its first group is a whole standard or empty line; others fill no group.
   */
  private LineShape build() {
    List<String> fields = new ArrayList<>();
    form.fields().forEach(field -> fields.add(field(field)));
    return new LineShape(
        "((?:" + String.join(delimiter, fields) + ")?\\r?)|(?s:.*)",
        groups,
        values,
        eventKey,
        form.text().hasHeader() ? form.text().firstRowAt() : 0);
  }

  private String field(FastLineFormat.Field field) {
    SimpleCsvFile.Quotes quotes = form.text().quotes();
    String bare = value(field, delimiter);
    List<String> parts = groupsOf(bare, field.type());
    String marker = form.text().nullMarker();
    String isNull =
        marker.contains(String.valueOf(form.text().delimiter())) || marker.contains("\r")
            ? "(?!)"
            : escaped(marker) + "(?=" + delimiter + "|\\r?\\z)";
    String regex =
        (quotes == SimpleCsvFile.Quotes.TEXT ? "" : "(?!\")")
            + (field.isEventTime()
                ? "(?!" + isNull + ")" + bare
                : "(?>" + isNull + "|" + bare + "|)");
    if (quotes == SimpleCsvFile.Quotes.ENCLOSING) {
      String inside = value(field, "\"");
      Iterator<String> others = groupsOf(inside, field.type()).iterator();
      parts = parts.stream().map(part -> "coalesce(" + part + ", " + others.next() + ")").toList();
      regex += "|\"(?:" + inside + (field.isEventTime() ? ")\"" : "|)\"");
    }
    if (field.column() >= 0) {
      values.set(field.column(), cast(field, parts));
    }
    if (field.isEventTime()) {
      List<String> keys = new ArrayList<>(parts.subList(0, 3));
      if (shape.grain() == Grain.HOUR) {
        keys.add(parts.size() > 3 ? parts.get(3) : "'00'");
      }
      eventKey = "concat(" + String.join(", ", keys) + ")";
    }
    return "(?:" + regex + ")";
  }

  /** Returns the pattern for a field's value. The stop is the character that ends the field. */
  private String value(FastLineFormat.Field field, String stop) {
    ColumnType type = field.type();
    String time = DATE + CLOCK + (form.readSpec().zone().equals(ZoneOffset.UTC) ? "Z?+" : "Z");
    if (field.column() < 0 && !form.readSpec().read().ignoreExtraColumns()) {
      return "";
    }
    return switch (type.kind()) {
      case STRING ->
          field.isEventTime() ? time : TEXT.replace("%p", printableBut(stop)).replace("%s", stop);
      case VARCHAR, CHAR -> "((?:(?!" + stop + ")[ -~]){0," + type.size() + "}+)(?<! )";
      case BOOLEAN -> "(true|false|0|1)";
      case TINYINT -> "(-?+(?:1[01][0-9]|[0-9]{1,2}+))";
      case SMALLINT -> "(-?+(?:[12][0-9]{4}|[0-9]{1,4}+))";
      case INT -> "(-?+(?:1[0-9]{9}|[0-9]{1,9}+))";
      case BIGINT -> "(-?+[0-9]{1,18}+)";
      case FLOAT, DOUBLE -> fractional(18, 18);
      case DECIMAL -> fractional(type.size() - type.scale(), type.scale());
      case DATE -> DATE;
      case TIMESTAMP -> time;
      default -> throw new IllegalArgumentException(type + " has no plain form");
    };
  }

  /**
   * Returns ranges for printable ASCII without the stop, which covers most text. Java scans a
   * greedy run of simple ranges several times faster than other character classes.
   */
  private String printableBut(String stop) {
    char end = stop.equals(delimiter) ? form.text().delimiter() : '"';
    if (end < ' ' || end > '~') {
      return " -~";
    }
    return (end < '~' ? escaped("" + (char) (end + 1)) + "-~" : "")
        + (end > ' ' ? " -" + escaped("" + (char) (end - 1)) : "");
  }

  private String fractional(int wholeDigits, int scale) {
    String whole = wholeDigits == 0 ? "0" : "[0-9]{1," + wholeDigits + "}+";
    if (scale == 0 || form.point() == FastLineFormat.Point.NEVER) {
      return "(-?+" + whole + ")";
    }
    String doubt =
        form.point() == FastLineFormat.Point.ALWAYS ? "" : "(?![1-9][0-9]{0,2}\\.[0-9]{3}\\b)";
    return "(-?+" + doubt + whole + "(?:\\.[0-9]{1," + scale + "}+)?+)";
  }

  private static String cast(FastLineFormat.Field field, List<String> parts) {
    ColumnType type = field.type();
    if (parts.size() == 1) {
      return switch (type.kind()) {
        case STRING, FLOAT, DOUBLE -> parts.get(0);
        case BOOLEAN -> "(" + parts.get(0) + " = 'true' OR " + parts.get(0) + " = '1')";
        default -> "CAST(" + parts.get(0) + " AS " + type + ")";
      };
    }
    String day = String.join(", '-', ", parts.subList(0, 3));
    if (type.kind() == ColumnType.Kind.DATE) {
      return "CAST(concat(" + day + ") AS date)";
    }
    String time =
        "CAST(concat(" + day + ", ' ', " + parts.get(3) + ", " + parts.get(4) + ") AS timestamp)";
    return type.isText() ? "CAST(" + time + " AS string)" : time;
  }

  /**
   * Names the groups in this pattern. Floats and doubles are left to Java's parser in the SerDe.
   */
  private List<String> groupsOf(String regex, ColumnType type) {
    boolean floating = type.isFractional() && type.kind() != ColumnType.Kind.DECIMAL;
    List<String> names = new ArrayList<>();
    for (int i = Pattern.compile(regex).matcher("").groupCount(); i > 0; i--) {
      names.add(LineShape.group(groups.size()));
      groups.add(floating ? type : ColumnType.STRING);
    }
    return names;
  }

  private static String escaped(String text) {
    return text.codePoints()
        .mapToObj(c -> "\\x{" + Integer.toHexString(c) + "}")
        .collect(joining());
  }
}
