package restate.format.w3c;

import com.google.common.base.Splitter;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.format.record.InputLimits;
import restate.format.record.TypedValue;
import restate.format.text.BackslashEscapes;

/** What the directives of a Zeek log say about its values: their types, and its special words. */
final class ZeekDirectives {
  private static final Pattern NUMBER =
      Pattern.compile("-?(?:0|[1-9][0-9]*+)(?:\\.[0-9]++)?(?:[eE][-+]?[0-9]++)?");
  private static final Pattern TIME = Pattern.compile("[0-9]{1,11}(?:\\.[0-9]{1,9})?");

  private String setSeparator = ",";
  private String empty = "(empty)";
  private String unset = "-";
  private List<String> types = List.of();

  void see(String directive) {
    List<String> words = Splitter.on('\t').splitToList(directive);
    String argument = words.size() > 1 ? words.get(1) : "";
    switch (words.get(0)) {
      case "#set_separator" -> setSeparator = argument.isEmpty() ? setSeparator : argument;
      case "#empty_field" -> empty = argument;
      case "#unset_field" -> unset = argument;
      case "#types" -> types = words.subList(1, words.size());
      default -> {}
    }
  }

  boolean isActive() {
    return !types.isEmpty();
  }

  @Nullable Object value(int position, String cell) {
    String type = position < types.size() ? types.get(position) : "string";
    if (!type.endsWith("]") || cell.equals(unset)) {
      return scalar(type, cell);
    }
    String elementType = type.substring(type.indexOf('[') + 1, type.length() - 1);
    List<@Nullable Object> elements = new ArrayList<>();
    for (String element :
        cell.equals(empty) ? List.<String>of() : Splitter.on(setSeparator).split(cell)) {
      elements.add(scalar(elementType, element));
      if (elements.size() > InputLimits.NESTED_VALUES) {
        throw InputLimits.tooMany();
      }
    }
    return elements;
  }

  /** A value that does not fit its declared type stays text, for its column to judge. */
  private @Nullable Object scalar(String type, String cell) {
    if (cell.equals(unset)) {
      return null;
    }
    if (type.equals("time") && TIME.matcher(cell).matches()) {
      BigDecimal[] parts = new BigDecimal(cell).divideAndRemainder(BigDecimal.ONE);
      return TypedValue.of(
          TypedValue.Kind.TIMESTAMP,
          Instant.ofEpochSecond(parts[0].longValue(), parts[1].movePointRight(9).longValue()));
    }
    if (type.equals("bool") && (cell.equals("T") || cell.equals("F"))) {
      return TypedValue.of(TypedValue.Kind.BOOLEAN, cell.equals("T"));
    }
    if (List.of("count", "int", "port", "double", "interval").contains(type)
        && NUMBER.matcher(cell).matches()) {
      return new TypedValue(TypedValue.Kind.NUMBER, cell);
    }
    return cell.equals(empty) ? "" : BackslashEscapes.decode(cell);
  }
}
