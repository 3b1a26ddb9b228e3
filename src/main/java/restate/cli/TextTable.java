package restate.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import restate.error.Wording;

/**
 * Prints rows in aligned columns. Counts get thousands separators, and both counts and percentages
 * are aligned to the right.
 */
public final class TextTable {
  private final List<String> header;
  private final List<List<String>> rows = new ArrayList<>();
  private final Set<Integer> numeric = new HashSet<>();

  public TextTable(String... header) {
    this.header = List.of(header);
  }

  public void add(Object... cells) {
    List<String> row = new ArrayList<>();
    for (Object cell : cells) {
      if (cell instanceof String text && text.matches("[0-9.]+%")) {
        numeric.add(row.size());
      }
      if (cell instanceof Number count) {
        numeric.add(row.size());
        row.add(Wording.number(count.longValue()));
      } else {
        row.add(
            cell instanceof Enum<?> constant
                ? Wording.label(constant)
                : Wording.printable(cell.toString()));
      }
    }
    rows.add(row);
  }

  /** Prints the table, or nothing at all if it has no rows. */
  public void print(Output output) {
    if (rows.isEmpty()) {
      return;
    }
    List<List<String>> all = Stream.concat(Stream.of(header), rows.stream()).toList();
    int[] widths = new int[header.size()];
    all.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    for (List<String> row : all) {
      StringJoiner line = new StringJoiner("  ");
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        line.add(numeric.contains(i) ? padding + row.get(i) : row.get(i) + padding);
      }
      output.line(line.toString().stripTrailing());
    }
  }
}
