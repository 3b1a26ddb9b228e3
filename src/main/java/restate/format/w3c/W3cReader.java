package restate.format.w3c;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.Format;
import restate.format.csv.Separator;
import restate.format.record.BadFileException;
import restate.format.record.InputLimits;
import restate.format.record.RawRecord;
import restate.format.text.Line;
import restate.format.text.LineSplitter;
import restate.format.text.TextFile;
import restate.format.text.TextReader;
import restate.model.ReadSettings;

/**
 * Reads logs whose fields are named by a {@code #Fields} line, as CloudFront, IIS and Zeek write
 * them. A later {@code #Fields} line applies to the lines below it.
 */
final class W3cReader extends TextReader {
  private static final Pattern FIELDS = Pattern.compile("(?is)#fields(?::|\\s)\\s*+(.*)");
  private static final Separator SPACE = new Separator(' ', false);
  private static final Separator TAB = new Separator('\t', false);

  private final LineSplitter lines;
  private final String nullMarker;
  private final ZeekDirectives zeek = new ZeekDirectives();
  private List<String> names = List.of();

  W3cReader(TextFile text, Format format, ReadSettings settings) {
    super(text, format);
    this.lines = text.lines();
    this.nullMarker = Objects.requireNonNullElse(settings.nullMarker(), "-");
  }

  /** Returns the fields that the directives at the top of the file name. */
  static Optional<List<String>> firstNames(TextFile text) {
    return text.sample().stream()
        .map(Line::text)
        .takeWhile(line -> line.startsWith("#"))
        .map(FIELDS::matcher)
        .filter(Matcher::matches)
        .map(fields -> split(fields.group(1)))
        .findFirst();
  }

  @Override
  public Optional<List<String>> names() {
    return firstNames(text());
  }

  @Override
  public @Nullable RawRecord next() {
    for (Line line; (line = lines.next()) != null; ) {
      if (line.text().startsWith("#")) {
        directive(line);
      } else if (!line.text().isBlank()) {
        return record(line);
      }
    }
    return null;
  }

  @Override
  public void close() {
    lines.close();
  }

  private void directive(Line line) {
    Matcher fields = FIELDS.matcher(line.text());
    if (fields.matches()) {
      names = split(fields.group(1));
      if (names.size() > InputLimits.FIELDS) {
        throw InputLimits.tooWide(line.number());
      }
    }
    zeek.see(line.text());
  }

  private RawRecord record(Line line) {
    if (names.isEmpty()) {
      throw new BadFileException(
          "line " + line.number() + " has no #Fields line above it, which a W3C log needs");
    }
    if (line.problem() != null) {
      return line.rejected(line.problem());
    }
    List<String> cells = cells(line);
    if (cells.size() != names.size()) {
      String found = Wording.count(cells.size(), "field");
      return line.rejected("the line has " + found + ", where #Fields names " + names.size());
    }
    List<@Nullable Object> values = new ArrayList<>(cells.size());
    for (String cell : cells) {
      Object plain = cell.equals(nullMarker) ? null : cell;
      values.add(zeek.isActive() ? zeek.value(values.size(), cell) : plain);
    }
    return new RawRecord(line.number(), names, values, line::text, null);
  }

  /**
   * CloudFront separates names with spaces and values with tabs, so each line speaks for itself.
   */
  private List<String> cells(Line line) {
    return zeek.isActive() || line.text().indexOf('\t') >= 0
        ? TAB.split(line)
        : SPACE.splitQuoted(line);
  }

  private static List<String> split(String names) {
    return Splitter.on(CharMatcher.anyOf(" \t")).omitEmptyStrings().splitToList(names);
  }
}
