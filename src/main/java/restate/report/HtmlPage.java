package restate.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.resolver.ClasspathResolver;
import java.io.StringWriter;
import java.util.Map;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.storage.FileEntry;
import restate.storage.FileWrites;
import restate.storage.Location;

/**
 * Writes a page from a template in {@code page/}. The templates escape every value, and have no
 * script.
 */
public final class HtmlPage {
  private HtmlPage() {}

  /** Writes the whole page or nothing, in place of any older one. */
  public static void write(String template, Map<String, Object> values, Location file) {
    StringWriter html = new StringWriter();
    new DefaultMustacheFactory(new ClasspathResolver("page"))
        .compile(template)
        .execute(html, values);
    if (file.stat().filter(FileEntry::isFolder).isPresent()) {
      throw new Failure(
          ErrorCode.USAGE,
          Wording.printable(file.toString()) + " is a folder. Give --html the name of a file.");
    }
    FileWrites.replace(file, html.toString().getBytes(UTF_8));
  }
}
