package restate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/** Keeps a page of {@code docs/reference} equal to what a test makes from the code. */
public final class GeneratedPage {
  private static final String WRITE = "mvn test -Dtest='*ReferenceTest' -Ddocs.write";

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
}
