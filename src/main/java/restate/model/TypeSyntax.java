package restate.model;

import com.google.common.base.Joiner;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Hive's spelling of a type. */
final class TypeSyntax {
  private static final int DEEPEST = 20;
  private static final Pattern SCALAR =
      Pattern.compile("([a-z ]+?) ?(?:\\( ?([0-9]{1,5}) ?(?:, ?([0-9]{1,2}) ?)?\\))?");
  private static final Pattern NESTED = Pattern.compile("(array|map|struct) ?<(.+)>");
  private static final Pattern FIELD = Pattern.compile("`?([a-z0-9_]+)`? ?:(.+)");

  private TypeSyntax() {}

  static ColumnType parse(String text, int depth) {
    if (depth > DEEPEST) {
      throw new IllegalArgumentException("a type nests at most " + DEEPEST + " deep");
    }
    String spelling = text.strip().toLowerCase(Locale.ROOT);
    Matcher nested = NESTED.matcher(spelling);
    if (nested.matches()) {
      ColumnType.Kind kind = kindNamed(nested.group(1));
      List<Column> parts =
          split(nested.group(2)).stream().map(part -> part(kind, part, depth + 1)).toList();
      return new ColumnType(kind, 0, 0, parts);
    }
    Matcher parts = SCALAR.matcher(spelling);
    ColumnType.Kind kind = kindNamed(parts.matches() ? parts.group(1) : "");
    int usualSize = kind == ColumnType.Kind.DECIMAL ? 10 : 0;
    return new ColumnType(
        kind,
        parts.group(2) == null ? usualSize : Integer.parseInt(parts.group(2)),
        parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)),
        List.of());
  }

  private static Column part(ColumnType.Kind kind, String text, int depth) {
    if (kind != ColumnType.Kind.STRUCT) {
      return new Column("element", parse(text, depth));
    }
    Matcher field = FIELD.matcher(text.strip());
    if (!field.matches()) {
      throw new IllegalArgumentException(
          "write struct<name:type,...>, with names of letters, digits and underscores");
    }
    return new Column(field.group(1), parse(field.group(2), depth));
  }

  /** Splits a list at the commas that are outside all brackets. */
  private static List<String> split(String list) {
    List<String> parts = new ArrayList<>();
    int open = 0;
    int start = 0;
    for (int i = 0; i < list.length(); i++) {
      char c = list.charAt(i);
      if (c == '<' || c == '(') {
        open++;
      } else if (c == '>' || c == ')') {
        open--;
      } else if (c == ',' && open == 0) {
        parts.add(list.substring(start, i));
        start = i + 1;
      }
    }
    parts.add(list.substring(start));
    return parts;
  }

  private static ColumnType.Kind kindNamed(String name) {
    String usual =
        switch (name) {
          case "integer" -> "int";
          case "numeric", "dec" -> "decimal";
          case "double precision" -> "double";
          default -> name;
        };
    for (ColumnType.Kind kind : ColumnType.Kind.values()) {
      if (kind.toString().equals(usual)) {
        return kind;
      }
    }
    throw new IllegalArgumentException(
        "the types are " + Joiner.on(", ").join(ColumnType.Kind.values()));
  }
}
