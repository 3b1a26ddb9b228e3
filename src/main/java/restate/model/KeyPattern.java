package restate.model;

import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a time key spells the event time, as in {@code yyyy-MM-dd}. Its fields have fixed widths and
 * go from larger to smaller, so its values sort by time and can be parsed back.
 */
public final class KeyPattern {
  private static final Pattern PART = Pattern.compile("'([^']+)'|([a-zA-Z])\\2*|[^a-zA-Z']|(')");

  private final String text;
  private final List<Part> parts;
  private final List<Field> fields;

  /** A field of the time, with its place among the digits YYYYMMDDHH. */
  public enum Field {
    YEAR("yyyy", 0, 4),
    MONTH("MM", 4, 6),
    DAY("dd", 6, 8),
    HOUR("HH", 8, 10);

    private final String letters;
    public final int start;
    public final int end;

    Field(String letters, int start, int end) {
      this.letters = letters;
      this.start = start;
      this.end = end;
    }

    @Override
    public String toString() {
      return letters;
    }
  }

  /** A field, or else literal text. The text is as long as the part is in a value. */
  public record Part(String text, @Nullable Field field) {}

  /** Parses a pattern, or throws an {@link IllegalArgumentException} with the reason. */
  public KeyPattern(String text) {
    this.text = text;
    this.parts = PART.matcher(text).results().map(KeyPattern::part).toList();
    this.fields = parts.stream().flatMap(part -> Stream.ofNullable(part.field())).toList();
    if (fields.isEmpty()) {
      throw new IllegalArgumentException("it has none of yyyy, MM, dd and HH");
    }
    for (int at = 1; at < fields.size(); at++) {
      if (fields.get(at).start != fields.get(at - 1).end) {
        throw new IllegalArgumentException(
            "its values would not sort by time. Write yyyy, MM, dd and HH in that order, with none left out between");
      }
    }
  }

  public List<Part> parts() {
    return parts;
  }

  public List<Field> fields() {
    return fields;
  }

  /** Returns where a field begins in a value, or -1 if the pattern lacks it. */
  public int indexOf(Field field) {
    int at = 0;
    for (Part part : parts) {
      if (part.field() == field) {
        return at;
      }
      at += part.text().length();
    }
    return -1;
  }

  /** Returns the length of every value. */
  public int width() {
    return parts.stream().mapToInt(part -> part.text().length()).sum();
  }

  /** Spells the time that has these digits, which must reach as far as the pattern does. */
  String format(String digits) {
    StringBuilder value = new StringBuilder();
    for (Part part : parts) {
      Field field = part.field();
      value.append(field == null ? part.text() : digits.substring(field.start, field.end));
    }
    return value.toString();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyPattern that && parts.equals(that.parts);
  }

  @Override
  public int hashCode() {
    return parts.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  private static Part part(MatchResult match) {
    if (match.group(3) != null || !match.group().matches("[ -~]+")) {
      throw new IllegalArgumentException(
          "it has a lone quote, or a character that is not printable ASCII");
    }
    if (match.group(2) == null) {
      return new Part(Objects.requireNonNullElse(match.group(1), match.group()), null);
    }
    String letters = match.group().replace('u', 'y');
    return Stream.of(Field.values())
        .filter(field -> field.letters.equals(letters))
        .map(field -> new Part(letters, field))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    match.group()
                        + " is none of yyyy, MM, dd and HH, which alone sort by time and can be parsed back. Put other letters in single quotes"));
  }
}
