package restate.format;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.schema.Recipe;

/**
 * How a delimited file is laid out, as its first lines show.
 *
 * @param header null if there is none. Lines above it are a title.
 * @param width of a row, without any empty cells that trail it
 * @param trailingWidth of a row with those cells; the same as the width if rows have none
 * @param timeField where the event time is, or -1
 */
record Layout(
    Separator separator, @Nullable Cells header, int width, int trailingWidth, int timeField) {
  private static final Pattern TIME =
      Pattern.compile(
          "[\" ]*(?:[0-9]{1,4}[-/.](?:[0-9]{1,2}|[A-Za-z]{3})[-/.][0-9]|-?[0-9]{8})[\\w:./+ \"-]*+(?:(?<=:[0-9]{2}),[0-9]+[Z+0-9:\"-]*)?");
  private static final Pattern NUMBER = Pattern.compile("\\s*[-+]?[0-9][0-9.,eE+-]*\\s*");

  /** Of the separators that it might have, takes the one that makes the most sense of the file. */
  static Layout of(List<Line> sample, Recipe recipe) {
    Character given = recipe.read().delimiter();
    Layout best = null;
    long bestScore = -1;
    for (char delimiter : given == null ? Separator.USUAL : List.of(given)) {
      Separator separator = new Separator(delimiter, isPadded(sample, delimiter));
      List<Cells> records = split(sample, separator, recipe);
      Layout layout = new Evidence(records, recipe).layout(separator);
      long score = layout.score(records, recipe);
      if (score > bestScore) {
        best = layout;
        bestScore = score;
      }
    }
    return requireNonNull(best);
  }

  /** Whether these cells could be a whole row. */
  boolean isRow(List<String> cells) {
    return (cells.size() == width || cells.size() == trailingWidth)
        && width > 1
        && hasTime(cells, timeField);
  }

  private long score(List<Cells> records, Recipe recipe) {
    long fitting =
        records.stream().filter(r -> r.size() == width || r.size() == trailingWidth).count();
    long timed =
        records.stream().filter(r -> r.size() > 1 && hasTime(r.values(), timeField)).count();
    long split = records.stream().filter(r -> r.size() > 1).count();
    if (recipe.columns().isEmpty()) {
      return width > 1 ? (fitting + timed) * Limits.FIELDS + width : 0;
    }
    boolean named = header != null && timeField >= 0;
    return (named ? 1_000_000L * width : 0) + 1_000 * (fitting + timed) + split;
  }

  /** With no known position, a time in any cell will do. */
  private static boolean hasTime(List<String> cells, int field) {
    return field < 0
        ? cells.stream().anyMatch(cell -> TIME.matcher(cell).matches())
        : field < cells.size() && TIME.matcher(cells.get(field)).matches();
  }

  private static boolean isPadded(List<Line> sample, char delimiter) {
    Pattern bare = Pattern.compile(Pattern.quote("" + delimiter) + "[^ \"]");
    List<String> lines =
        sample.stream().map(line -> line.text().replaceAll("\"[^\"]*+\"", "\"")).toList();
    return delimiter != ' '
        && lines.stream().anyMatch(line -> line.indexOf(delimiter + " ") < line.lastIndexOf(delimiter + " "))
        && lines.stream().noneMatch(line -> bare.matcher(line).find());
  }

  /** A line whose quotes make no sense is split as if it had none. */
  private static List<Cells> split(List<Line> sample, Separator separator, Recipe recipe) {
    int width = recipe.columns().size();
    Layout plain =
        new Layout(separator, null, width, width, recipe.names().indexOf(recipe.eventTime()));
    Iterator<Line> lines = sample.iterator();
    Tokenizer tokenizer =
        new Tokenizer(
            () -> lines.hasNext() ? lines.next() : null,
            separator,
            () -> !Boolean.FALSE.equals(recipe.read().quotes()),
            plain::isRow);
    List<Cells> records = new ArrayList<>();
    try {
      for (Cells cells; (cells = tokenizer.next()) != null; ) {
        if (cells.values().isEmpty()) {
          records.add(
              new Cells(
                  cells.line(),
                  separator.split(new Line(cells.line(), cells.raw(), "", null)),
                  Cells.NONE_QUOTED,
                  cells.raw(),
                  null));
        } else if (!cells.isBlank()) {
          records.add(cells);
        }
      }
    } catch (BadFile tooWide) {
      // The character may be mere text. If it is the delimiter, reading meets the limit again.
      records.add(new Cells(0, Collections.nCopies(2, ""), Cells.NONE_QUOTED, "", null));
    }
    return records;
  }

  /** The sample, split by one separator. */
  private record Evidence(List<Cells> records, Recipe recipe) {
    Layout layout(Separator separator) {
      Cells header = Boolean.FALSE.equals(recipe.read().header()) ? null : header().orElse(null);
      List<Cells> rows =
          records.subList(header == null ? 0 : records.indexOf(header) + 1, records.size());
      int usual = usualWidth(rows);
      int width = recipe.columns().size();
      int timeField = recipe.names().indexOf(recipe.eventTime());
      if (header != null && (recipe.columns().isEmpty() || matches(header) > 0)) {
        Names time = new Names(List.of(recipe.eventTime()));
        width = header.size();
        while (header.values().get(width - 1).isBlank()) {
          width--;
        }
        timeField = Iterables.indexOf(header.values(), name -> time.columnOf(name) == 0);
      } else if (recipe.columns().isEmpty()) {
        width = usual;
      }
      int own = width;
      boolean trails =
          usual > width
              && 2 * rows.stream().filter(r -> r.size() == usual && r.isBlankFrom(own)).count()
                  >= rows.size();
      return new Layout(separator, header, width, trails ? usual : width, timeField);
    }

    private Optional<Cells> header() {
      int timeField = recipe.names().indexOf(recipe.eventTime());
      int usual = usualWidth(records);
      // Only what stands above the first row can be a title or a header.
      Stream<Cells> top =
          records.stream()
              .takeWhile(r -> r.size() < Math.min(usual, 3) || !hasTime(r.values(), timeField));
      Optional<Cells> found =
          recipe.columns().isEmpty()
              ? top.filter(
                      r -> r.size() >= usual - 1 && r.size() >= Math.min(usual, 2) && isAllWords(r))
                  .findFirst()
              : top.filter(
                      r ->
                          2 * matches(r) > Math.max(2, Math.min(r.size(), recipe.columns().size()))
                              || namesTheTime(r))
                  .max(Comparator.comparing(this::matches));
      return Boolean.TRUE.equals(recipe.read().header())
          ? found.or(() -> records.stream().filter(r -> !r.isBlank()).findFirst())
          : found;
    }

    private boolean namesTheTime(Cells cells) {
      Names time = new Names(List.of(recipe.eventTime()));
      return cells.size() >= Math.min(2, recipe.columns().size())
          && isAllWords(cells)
          && cells.values().stream().anyMatch(name -> time.columnOf(name) == 0);
    }

    private long matches(Cells cells) {
      Names names = new Names(recipe.names());
      return cells.values().stream()
          .map(names::columnOf)
          .filter(column -> column >= 0)
          .distinct()
          .count();
    }

    private static boolean isAllWords(Cells cells) {
      return cells.values().stream()
              .noneMatch(cell -> NUMBER.matcher(cell).matches() || TIME.matcher(cell).matches())
          && 2 * cells.values().stream().filter(cell -> !cell.isBlank()).count() > cells.size();
    }

    /** The commonest number of cells, and of two that are as common the greater. */
    private static int usualWidth(List<Cells> rows) {
      return rows.stream()
          .collect(groupingBy(Cells::size, Collectors.counting()))
          .entrySet()
          .stream()
          .max(
              Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
          .map(Map.Entry::getKey)
          .orElse(0);
    }
  }
}
