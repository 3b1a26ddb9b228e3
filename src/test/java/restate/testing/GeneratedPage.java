package restate.testing;

import static java.util.Collections.nCopies;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Keeps a page of {@code docs/reference} equal to what a test makes from the code. */
public final class GeneratedPage {
  private static final String WRITE = "mvn test -Dtest='*ReferenceTest' -Ddocs.write=true";

  private GeneratedPage() {}

  /** Fails unless the named file has this text. With {@code -Ddocs.write}, writes it first. */
  public static void check(String name, String text) {
    Path file = Path.of("docs/reference", name);
    String page =
        name.endsWith(".md") ? "<!-- Made from the code by: " + WRITE + " -->\n\n" + text : text;
    if (System.getProperty("docs.write") != null) {
      TestFiles.write(file, page);
    }
    assertThat(file).as("%s is stale. Write it again with: %s", file, WRITE).hasContent(page);
  }

  /** Returns a Markdown table, with a blank line before it. */
  public static String table(List<String> headings, Stream<List<String>> rows) {
    return Stream.concat(Stream.of(headings, nCopies(headings.size(), "---")), rows)
        .map(row -> row.stream().map(cell -> cell.replace("|", "\\|")))
        .map(cells -> cells.collect(joining(" | ", "| ", " |\n")))
        .collect(joining("", "\n", ""));
  }
}
