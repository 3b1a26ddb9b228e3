package restate.read;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import restate.failure.Wording;
import restate.schema.Recipe;
import restate.schema.RowShape;

/** Reads UTF-8 lines of tab-separated fields, with no header, quotes or escapes. */
public final class TabSeparated {
  private static final Splitter TABS = Splitter.on('\t');

  private TabSeparated() {}

  /** Gives the sink each line that is not empty, as a row or a reject. */
  public static void read(String name, InputStream in, Recipe recipe, RowShape shape, RowSink sink)
      throws IOException {
    RowParser parser = new RowParser(recipe, shape);
    Lines lines = new Lines(in);
    while (lines.advance()) {
      try {
        if (lines.isTooLong()) {
          throw new BadValue(
              "the line is longer than the limit of " + Lines.LONGEST / (1024 * 1024) + " MiB");
        }
        String line = lines.text();
        if (!line.isEmpty()) {
          parser.parse(fields(line, recipe.columns().size()), lines.number(), sink);
        }
      } catch (CharacterCodingException e) {
        sink.reject(new Reject(name, lines.number(), "the line is not UTF-8 text"));
      } catch (BadValue e) {
        sink.reject(new Reject(name, lines.number(), String.valueOf(e.getMessage())));
      }
    }
  }

  private static List<String> fields(String line, int wanted) throws BadValue {
    int found = CharMatcher.is('\t').countIn(line) + 1;
    if (found != wanted) {
      throw new BadValue(
          Wording.quoted(line)
              + " has "
              + Wording.count(found, "tab-separated field")
              + ", where the columns call for "
              + wanted);
    }
    return TABS.splitToList(line);
  }
}
