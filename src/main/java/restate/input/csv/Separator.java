package restate.input.csv;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import restate.error.Wording;
import restate.input.InputLimits;
import restate.input.text.Line;

/**
 * What stands between fields.
 *
 * @param padded whether a space always follows the delimiter
 */
public record Separator(char delimiter, boolean padded) {
  public static final List<Character> USUAL = List.of('\t', ',', ';', '|', '\u0001');

  /** With a space after it if all these lines have one, wherever a quote does not follow. */
  static Separator in(List<Line> sample, char delimiter) {
    Pattern bare = Pattern.compile(Pattern.quote("" + delimiter) + "[^ \"]");
    List<String> lines =
        sample.stream().map(line -> line.text().replaceAll("\"[^\"]*+\"", "\"")).toList();
    return new Separator(
        delimiter,
        delimiter != ' '
            && lines.stream()
                .anyMatch(line -> line.indexOf(delimiter + " ") < line.lastIndexOf(delimiter + " "))
            && lines.stream().noneMatch(line -> bare.matcher(line).find()));
  }

  /** Splits a line in which quotes mean nothing. */
  public List<String> split(Line line) {
    String text = line.text();
    List<String> cells = new ArrayList<>();
    int start = 0;
    for (int end; (end = text.indexOf(delimiter, start)) >= 0; ) {
      cells.add(text.substring(start, end));
      start = padded && text.startsWith(" ", end + 1) ? end + 2 : end + 1;
      if (cells.size() >= InputLimits.FIELDS) {
        throw InputLimits.tooWide(line.number());
      }
    }
    cells.add(text.substring(start));
    return cells;
  }

  /** Takes the padding out of a line with quotes, but not out of what they enclose. */
  String unpad(String text, boolean startsInQuotes) {
    if (!padded) {
      return text;
    }
    StringBuilder out = new StringBuilder();
    boolean inQuotes = startsInQuotes;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      inQuotes ^= c == '"';
      if (inQuotes || c != ' ' || i == 0 || text.charAt(i - 1) != delimiter) {
        out.append(c);
      }
    }
    return out.toString();
  }

  /** Writers of commas and semicolons quote. With the others, most write values as they are. */
  public boolean impliesQuotes() {
    return delimiter == ',' || delimiter == ';';
  }

  @Override
  public String toString() {
    return switch (delimiter) {
      case '\t' -> "tab";
      case ',' -> "comma";
      case ';' -> "semicolon";
      case '|' -> "pipe";
      case '\u0001' -> "ctrl-a";
      default -> Wording.quoted("" + delimiter);
    };
  }
}
