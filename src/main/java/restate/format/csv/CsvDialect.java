package restate.format.csv;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.format.ReadHints;
import restate.format.record.BadFileException;
import restate.format.record.InputLimits;
import restate.format.text.Line;
import restate.model.Dialect;
import restate.model.ReadSpec;

/**
 * How a delimited file is laid out, as its first lines show.
 *
 * @param header the header row, or null if there is none. Lines above it are a title.
 * @param width the number of cells in a row, without any trailing empty cells
 * @param trailingWidth the number with those cells, which equals the width if rows have none
 * @param timeField the position of the event time, or -1
 */
record CsvDialect(
    HeaderDetector headers,
    Separator separator,
    @Nullable CsvRow header,
    int width,
    int trailingWidth,
    int timeField) {
  static CsvDialect of(List<Line> sample, ReadSpec readSpec, ReadHints hints) {
    Dialect.Delimiting recorded = hints.recorded().map(Dialect::delimiting).orElse(null);
    return recorded == null ? detect(sample, readSpec) : restore(sample, readSpec, recorded);
  }

  Dialect.Delimiting delimiting(@Nullable Boolean quotes) {
    return new Dialect.Delimiting(
        separator.delimiter(), separator.padded(), headerLine(), width, trailingWidth, quotes);
  }

  private static CsvDialect restore(
      List<Line> sample, ReadSpec readSpec, Dialect.Delimiting recorded) {
    HeaderDetector headers = new HeaderDetector(readSpec);
    Separator separator = new Separator(recorded.delimiter(), recorded.padded());
    CsvDialect plain = byPosition(headers, separator, readSpec);
    long line = recorded.headerLine();
    List<CsvRow> records = line == 0 ? List.of() : plain.split(sample, readSpec);
    CsvRow header = records.stream().filter(cells -> cells.line() == line).findFirst().orElse(null);
    if (header == null && line != 0) {
      throw new BadFileException(
          "line " + line + " was its header, and is no longer read as one record");
    }
    int timeField =
        header != null && headers.namedColumns(header) > 0
            ? headers.timeField(header.values())
            : plain.timeField;
    return new CsvDialect(
        headers, separator, header, recorded.width(), recorded.trailingWidth(), timeField);
  }

  private static CsvDialect byPosition(
      HeaderDetector headers, Separator separator, ReadSpec readSpec) {
    List<String> fields = readSpec.positionalFields();
    return new CsvDialect(
        headers, separator, null, fields.size(), fields.size(), headers.timeField(fields));
  }

  /** Tries each candidate separator, and returns the dialect that fits the sample best. */
  private static CsvDialect detect(List<Line> sample, ReadSpec readSpec) {
    Character given = readSpec.read().delimiter();
    HeaderDetector headers = new HeaderDetector(readSpec);
    CsvDialect best = null;
    long bestScore = -1;
    for (char delimiter : given == null ? Separator.USUAL : List.of(given)) {

      CsvDialect plain = byPosition(headers, Separator.in(sample, delimiter), readSpec);
      List<CsvRow> records = plain.split(sample, readSpec);
      CsvDialect dialect = plain.fittedTo(records, readSpec);
      long score = dialect.score(records, readSpec.columns().isEmpty());
      if (score > bestScore) {
        best = dialect;
        bestScore = score;
      }
    }
    return requireNonNull(best);
  }

  /** Returns the header's line number, or 0 if there is no header. */
  long headerLine() {
    return header == null ? 0 : header.line();
  }

  /** Returns true if these cells could be a whole row. */
  boolean isRow(List<String> cells) {
    return hasWidth(cells) && width > 1 && headers.hasPlainTime(cells, timeField);
  }

  boolean hasWidth(List<String> cells) {
    return cells.size() == width || cells.size() == trailingWidth;
  }

  private long score(List<CsvRow> records, boolean columnsUnknown) {
    long fitting = records.stream().filter(r -> hasWidth(r.values())).count();
    List<CsvRow> split = records.stream().filter(r -> r.size() > 1).toList();
    long timed = split.stream().filter(r -> headers.hasTime(r.values(), timeField)).count();
    if (separator.delimiter() != ',') {
      timed += split.stream().filter(headers::hasTimeWithComma).count();
    }
    if (columnsUnknown) {
      return width > 1 ? (fitting + timed) * InputLimits.FIELDS + width : 0;
    }
    boolean named = header != null && timeField >= 0 && headers.namedColumns(header) > 0;
    return (named ? 1_000_000L * width : 0) + 1_000 * (fitting + timed) + split.size();
  }

  /** Splits the sample into records. A line with malformed quotes is split as if it had none. */
  private List<CsvRow> split(List<Line> sample, ReadSpec readSpec) {
    boolean quoting = !Boolean.FALSE.equals(readSpec.read().quotes());
    Iterator<Line> lines = sample.iterator();
    Tokenizer tokenizer =
        Tokenizer.of(
            readSpec.read(), () -> lines.hasNext() ? lines.next() : null, this, () -> quoting);
    List<CsvRow> records = new ArrayList<>();
    try {
      for (CsvRow cells; (cells = tokenizer.next()) != null; ) {
        if (cells.values().isEmpty()) {
          List<String> values = separator.split(new Line(cells.line(), cells.raw(), "", null));
          records.add(new CsvRow(cells.line(), values, CsvRow.NONE_QUOTED, cells.raw(), null));
        } else if (!cells.isBlank()) {
          records.add(cells);
        }
      }
    } catch (BadFileException tooWide) {
      // The character may be ordinary text. If it is the delimiter, the reader hits the limit too.
      records.add(new CsvRow(0, Collections.nCopies(2, ""), CsvRow.NONE_QUOTED, "", null));
    }
    return records;
  }

  private CsvDialect fittedTo(List<CsvRow> records, ReadSpec readSpec) {
    CsvRow found = header(records, readSpec).orElse(null);
    List<CsvRow> rows =
        records.subList(found == null ? 0 : records.indexOf(found) + 1, records.size());
    int usual = usualWidth(rows);
    boolean byName = found != null && (width == 0 || headers.namedColumns(found) > 0);
    int own =
        byName
            ? requireNonNull(found).filledWidth()
            : width == 0 || isOlder(usual, readSpec) ? usual : width;
    boolean trails =
        usual > own
            && 2 * rows.stream().filter(r -> r.size() == usual && r.isBlankFrom(own)).count()
                >= rows.size();
    int time = byName ? headers.timeField(requireNonNull(found).values()) : timeField;
    return new CsvDialect(headers, separator, found, own, trails ? usual : own, time);
  }

  /** The whole file then has this width, so that a line which is cut short is still a reject. */
  private boolean isOlder(int usual, ReadSpec readSpec) {
    return usual < width
        && usual > timeField
        && usual >= readSpec.read().option(CsvFormat.MIN_FIELDS, Integer.class).orElse(width)
        && !readSpec.olderWidths().contains(usual);
  }

  /** Finds the header. Neither it nor a line above it is a row, since those would be lost. */
  private Optional<CsvRow> header(List<CsvRow> records, ReadSpec readSpec) {
    Boolean declared = readSpec.read().header();
    if (Boolean.FALSE.equals(declared)) {
      return Optional.empty();
    }
    Optional<CsvRow> named =
        records.stream()
            .filter(r -> headers.isHeader(r) && headers.fitsRows(r, below(r, records)))
            .findFirst();
    Optional<CsvRow> found =
        declared == null
            ? named.or(() -> width == 0 ? lineOfWords(records) : Optional.empty())
            : named.or(() -> records.stream().findFirst().filter(r -> !isData(r, records)));
    return found.filter(header -> hasOnlyTitlesAbove(header, records, declared != null));
  }

  private boolean hasOnlyTitlesAbove(CsvRow header, List<CsvRow> records, boolean declared) {
    int filled = header.filledWidth();
    return records.subList(0, records.indexOf(header)).stream()
        .noneMatch(r -> isRowOf(header, r) || (!declared && headers.isMoreThanATitle(r, filled)));
  }

  /** A title may have a date, but then it has no clock and leaves cells empty. */
  private boolean isRowOf(CsvRow header, CsvRow cells) {
    return cells.size() == header.size()
        && headers.hasTime(cells.values(), headers.timeField(header.values()))
        && (cells.filledWidth() >= header.filledWidth() || cells.raw().contains(":"));
  }

  /** Returns true if a line that names no column has the form of a row, be its time good or bad. */
  private boolean isData(CsvRow cells, List<CsvRow> records) {
    boolean numbered =
        IntStream.range(0, cells.size()).allMatch(at -> cells.values().get(at).equals("" + at));
    return (hasWidth(cells.values()) || cells.size() == usualWidth(records))
        && !numbered
        && (!headers.isAllWords(cells) || headers.isLikeRows(cells, below(cells, records)));
  }

  private static List<CsvRow> below(CsvRow cells, List<CsvRow> records) {
    return records.subList(records.indexOf(cells) + 1, records.size());
  }

  /** Guesses the header when no columns are known, as the fullest line of words above the data. */
  private Optional<CsvRow> lineOfWords(List<CsvRow> records) {
    int usual = usualWidth(records);
    return records.stream()
        .takeWhile(
            r ->
                !headers.isMoreThanATitle(r, usual)
                    && (r.filledWidth() < usual - 1 || !headers.isLikeRows(r, below(r, records))))
        .limit(records.stream().allMatch(headers::isAllWords) ? 1 : records.size())
        .filter(r -> headers.isAllWords(r) && r.filledWidth() >= Math.max(1, usual - 1))
        .reduce((first, later) -> later.filledWidth() > first.filledWidth() ? later : first);
  }

  /** Returns the most common number of cells. A tie goes to the greater number. */
  private static int usualWidth(List<CsvRow> rows) {
    Multiset<Integer> sizes = HashMultiset.create(Lists.transform(rows, CsvRow::size));
    Comparator<Integer> byCount = Comparator.comparing(sizes::count);
    return sizes.elementSet().stream().max(byCount.thenComparing(size -> size)).orElse(0);
  }
}
