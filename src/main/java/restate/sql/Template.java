package restate.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A SQL template from {@code sql/}, whose {@code {{holes}}} are filled with already quoted text.
 */
public final class Template {
  private static final Pattern HOLE = Pattern.compile("\\{\\{(\\w+)}}");

  private final String name;
  private final Map<String, String> values = new HashMap<>();

  private Template(String name) {
    this.name = name;
  }

  public static Template named(String name) {
    return new Template(name);
  }

  @CanIgnoreReturnValue
  public Template with(String hole, String sql) {
    values.put(hole, sql);
    return this;
  }

  /** Fills the holes in one pass, so that a value which looks like a hole stays as it is. */
  public String render() {
    return HOLE.matcher(text())
        .replaceAll(
            hole ->
                Matcher.quoteReplacement(requireNonNull(values.get(hole.group(1)), hole.group())));
  }

  /** Returns the statements of a script that has one on each line. */
  public List<String> statements() {
    return render().replace(";", "").lines().toList();
  }

  private String text() {
    try (InputStream in = Template.class.getResourceAsStream("/sql/" + name + ".sql")) {
      return new String(requireNonNull(in, name).readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("--"))
          .collect(joining("\n"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
