package restate.input.csv;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.input.FieldNames;
import restate.model.DropRule;
import restate.model.FieldMapping;
import restate.model.ReadSpec;
import restate.model.TimePattern;

/** Judges whether a record of delimited text is a row or a header, before any value is parsed. */
final class HeaderDetector {
  private static final Pattern TIME =
      Pattern.compile(
          "[\" ]*(?:[0-9]{1,4}[-/.](?:[0-9]{1,2}|[A-Za-z]{3})[-/.][0-9]|-?[0-9]{8})[\\w:./+ \"-]*+"
              + "(?:(?<=:[0-9]{2}),[0-9]+[Z+0-9:\"-]*)?");
  private static final Pattern NUMBER = Pattern.compile("\\s*[-+]?[0-9][0-9.,eE+-]*\\s*");

  private final int columns;
  private final FieldNames names;
  private final FieldNames eventTime;
  private final String eventColumn;
  private final @Nullable TimePattern pattern;

  HeaderDetector(ReadSpec readSpec) {
    FieldMapping mapping = readSpec.mapping();
    List<String> timePaths = mapping.pathsOf(readSpec.eventTime());
    FieldMapping.Source source = mapping.sources().get(readSpec.eventTime());
    this.columns = readSpec.positionalFields().size();
    this.names =
        new FieldNames(
            Stream.concat(
                    readSpec.names().stream().flatMap(column -> mapping.pathsOf(column).stream()),
                    Stream.concat(
                        mapping.ignored().stream(),
                        readSpec.shaping().drop().stream().map(DropRule::field)))
                .flatMap(path -> Stream.of(path, path.replaceFirst("\\..*", "")))
                .map(path -> path.toLowerCase(Locale.ROOT))
                .distinct()
                .toList());
    this.eventTime =
        new FieldNames(
            source != null && source.kind() == FieldMapping.Kind.JOIN
                ? timePaths.subList(0, 1)
                : timePaths);
    this.eventColumn = timePaths.isEmpty() ? readSpec.eventTime() : timePaths.get(0);
    this.pattern = TimePattern.of(readSpec.read().timeFormat());
  }

  /** Returns true if the field holds a time. If its position is unknown, any cell counts. */
  boolean hasTime(List<String> cells, int field) {
    return field < 0
        ? cells.stream().anyMatch(this::isTime)
        : field < cells.size() && isTime(cells.get(field));
  }

  /** Returns true if the cells name most of the columns, or the event time among other words. */
  boolean isHeader(CsvRow cells) {
    return 2 * namedColumns(cells) > Math.max(2, Math.min(cells.size(), columns))
        || (cells.size() >= Math.min(2, columns)
            && timeField(cells.values()) >= 0
            && !hasTime(cells.values(), -1));
  }

  long namedColumns(CsvRow cells) {
    return columnsOf(cells).stream().filter(column -> column >= 0).distinct().count();
  }

  /** Returns the column that each cell names, or -1, up to the last cell that is not blank. */
  List<Integer> columnsOf(CsvRow cells) {
    return cells.values().subList(0, cells.filledWidth()).stream().map(names::columnOf).toList();
  }

  /** Returns the position of the cell that names the event time, or -1. */
  int timeField(List<String> fields) {
    int exact = fields.indexOf(eventColumn);
    return exact >= 0 ? exact : Iterables.indexOf(fields, name -> eventTime.columnOf(name) >= 0);
  }

  boolean isAllWords(CsvRow cells) {
    return cells.values().stream()
        .noneMatch(cell -> NUMBER.matcher(cell).matches() || isTime(cell));
  }

  /** Returns true if a line above the header has too much data to be part of a title. */
  boolean isMoreThanATitle(CsvRow cells, int headerWidth) {
    long filled = cells.values().stream().filter(cell -> !cell.isBlank()).count();
    return filled >= Math.min(3, headerWidth)
        && !isAllWords(cells)
        && (hasTime(cells.values(), -1) || filled >= headerWidth - 1);
  }

  private boolean isTime(String cell) {
    return TIME.matcher(cell).matches() || (pattern != null && pattern.fits(cell.strip()));
  }
}
