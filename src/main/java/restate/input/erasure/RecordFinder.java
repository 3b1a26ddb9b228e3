package restate.input.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.error.Refusal;
import restate.input.BadFileException;
import restate.input.FieldMatcher;
import restate.input.InputFile;
import restate.input.InputFormats;
import restate.input.RawRecord;
import restate.input.RawRecordReader;
import restate.input.Reject;
import restate.input.RowReader;
import restate.input.RowSink;
import restate.input.TypedValue;
import restate.input.text.Line;
import restate.input.text.LineSplitter;
import restate.input.text.TextFile;
import restate.model.ColumnType;
import restate.model.Dialect;
import restate.model.ErasedValues;
import restate.model.FieldMapping;
import restate.model.PackedRows;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.Shaping;

/** Finds the records of one file that have erased values. It changes nothing. */
public record RecordFinder(InputFile file, List<ErasedValues> erased) {
  /** A long reject's text is cut short, and so may end in part of a group. */
  private static final Pattern BASE_64 =
      Pattern.compile("base64:((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2,3})?+)[A-Za-z0-9+/]?=*");

  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|(.))");

  /**
   * The records to erase, by their lines.
   *
   * @param dialect how the file was read, if the reader that a load uses has read it
   */
  public record Found(BitSet lines, Optional<Dialect> dialect) {}

  /**
   * Reads the file as a load would, or throws the {@link Refusal} that a load would meet. A row is
   * judged by its column. A reject goes if it has a value anywhere, since its fields may be askew.
   */
  public Found asLoaded(ReadSpec readSpec, RowShape shape) {
    Sorter sorter = new Sorter(shape);
    // A $line column would number the records as they were before earlier erasures.
    ReadSpec plain = withoutLineColumns(readSpec);
    Dialect dialect = RowReader.read(file, plain, shape, sorter).dialect();
    if (sorter.hasOthers) {
      findAmong(line -> !sorter.rows.get(line), plain, true, sorter.matched);
    }
    return new Found(sorter.matched, Optional.of(dialect));
  }

  /**
   * Finds what other settings would take for the columns, as a later reprocess would. If they
   * cannot read the file to its end, no reprocess with them can load it, and nothing counts as
   * found.
   */
  public Found byColumns(ReadSpec readSpec) {
    BitSet lines = new BitSet();
    try {
      findAmong(line -> true, withoutLineColumns(readSpec), false, lines);
    } catch (BadFileException unreadable) {
      lines.clear();
    }
    return new Found(lines, Optional.empty());
  }

  /**
   * Finds the lines that have a value anywhere. Throws a {@link BadFileException} unless it is
   * text.
   */
  public BitSet inLines(ReadSettings settings) {
    BitSet lines = new BitSet();
    try (LineSplitter text = new TextFile(file, settings).lines()) {
      for (Line line; (line = text.next()) != null; ) {
        String whole = line.text();
        lines.set(
            Math.toIntExact(line.number()),
            erased.stream().anyMatch(values -> isIn(whole, values, 0)));
      }
    }
    return lines;
  }

  /**
   * Returns true if a record's text has a value, as it stands, escaped as in JSON, or in Base64.
   */
  public static boolean isIn(String raw, ErasedValues values, int shortest) {
    Matcher binary = BASE_64.matcher(raw);
    if (binary.matches()) {
      return values.occursIn(Base64.getMimeDecoder().decode(binary.group(1)));
    }
    return values.occursIn(raw, shortest)
        || (raw.indexOf('\\') >= 0 && values.occursIn(unescaped(raw), shortest));
  }

  private static String unescaped(String raw) {
    return ESCAPE
        .matcher(raw)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group(1) != null
                        ? Character.toString(Integer.parseInt(escape.group(1), 16))
                        : escape.group(2).matches("[bfnrt]") ? " " : escape.group(2)));
  }

  /** Reads the records twice in step: as they are, and mapped to columns with none dropped. */
  private void findAmong(
      IntPredicate wanted, ReadSpec readSpec, boolean searchesText, BitSet matched) {
    Shaping shaping = readSpec.shaping();
    ReadSpec all =
        readSpec
            .withShaping(new Shaping(List.of(), null, shaping.masked(), shaping.maskKey()))
            .withSettings(
                shaping.drop().isEmpty()
                    ? readSpec.read()
                    : readSpec.read().ignoringExtraColumns());
    FieldMatcher columns = new FieldMatcher(all.names());
    InputFile again = file.withoutProgress();
    try (RawRecordReader own = InputFormats.openFormat(again, all);
        RawRecordReader mapped = all.mapsFields() ? InputFormats.open(again, all) : null) {
      for (RawRecord record; (record = own.next()) != null; ) {
        RawRecord row = mapped == null ? record : requireNonNull(mapped.next());
        int line = Math.toIntExact(record.line());
        for (ErasedValues values : wanted.test(line) ? erased : List.<ErasedValues>of()) {
          Optional<String> value = valueOf(values.column(), row, all, columns);
          if (value.filter(values::contains).isPresent()
              || (searchesText
                  && isAnywhereIn(
                      record, values, value.isPresent() ? ErasedValues.DISTINCTIVE_LENGTH : 0))) {
            matched.set(line);
          }
        }
      }
    }
  }

  private static boolean isAnywhereIn(RawRecord record, ErasedValues values, int shortest) {
    return isIn(record.raw().get(), values, shortest)
        || record.values().stream().anyMatch(value -> isInBytes(value, values));
  }

  /** A binary record's text has its bytes in Base64. */
  private static boolean isInBytes(@Nullable Object value, ErasedValues values) {
    Collection<?> parts =
        value instanceof Map<?, ?> fields
            ? fields.values()
            : value instanceof List<?> elements ? elements : List.of();
    return value instanceof byte[] bytes
        ? values.occursIn(new String(bytes, UTF_8), 0)
        : parts.stream().anyMatch(part -> isInBytes(part, values));
  }

  /** Returns the column's field as a row would have it, unless the record has none. */
  private static Optional<String> valueOf(
      String column, RawRecord row, ReadSpec readSpec, FieldMatcher matcher) {
    int wanted = readSpec.names().indexOf(column);
    int[] columns = matcher.columnsOf(row.names());
    for (int at = 0; wanted >= 0 && at < row.values().size(); at++) {
      Object value = row.values().get(at);
      if (columns[at] == wanted && value != null) {
        String text =
            value instanceof byte[] bytes
                ? new String(bytes, UTF_8)
                : value instanceof TypedValue typed ? typed.text() : value.toString();
        return Optional.of(spelling(text, readSpec.columns().get(wanted).type()).orElse(text));
      }
    }
    return Optional.empty();
  }

  /** Returns text as a column of this type has it, or empty if it is no such value. */
  public static Optional<String> spelling(String text, ColumnType type) {
    if (type.isText()) {
      return Optional.of(
          type.kind() == ColumnType.Kind.CHAR ? CharMatcher.is(' ').trimTrailingFrom(text) : text);
    }
    String digits = text.strip().replaceFirst("\\.0*$", "");
    return digits.matches("[+-]?[0-9]{1,40}")
        ? Optional.of(new BigInteger(digits).toString())
        : Optional.empty();
  }

  private static ReadSpec withoutLineColumns(ReadSpec readSpec) {
    FieldMapping mapping = readSpec.mapping();
    FieldMapping.Source nothing = new FieldMapping.Source(FieldMapping.Kind.FROM, List.of());
    return new ReadSpec(
        readSpec.columns(),
        readSpec.olderWidths(),
        readSpec.eventTime(),
        readSpec.zone(),
        readSpec.read(),
        new FieldMapping(
            Maps.transformValues(
                mapping.sources(),
                source -> source.kind() == FieldMapping.Kind.LINE ? nothing : source),
            mapping.ignored()),
        readSpec.shaping());
  }

  /** Notes which lines are rows, and which of those have an erased value. */
  private final class Sorter implements RowSink {
    private final int[] columns;
    private final BitSet rows = new BitSet();
    private final BitSet matched = new BitSet();
    private boolean hasOthers;

    Sorter(RowShape shape) {
      this.columns = erased.stream().mapToInt(values -> shape.indexOf(values.column())).toArray();
    }

    @Override
    public void row(long line, Instant eventTime, @Nullable Object[] values) {
      see(line, column -> values[column]);
    }

    @Override
    public void rows(long firstLine, PackedRows packed, int first, int count) {
      for (int at = 0; at < count; at++) {
        int row = first + at;
        see(firstLine + at, column -> packed.value(row, column));
      }
    }

    @Override
    public void reject(Reject reject) {
      hasOthers = true;
    }

    @Override
    public void dropped() {
      hasOthers = true;
    }

    private void see(long line, IntFunction<@Nullable Object> row) {
      rows.set(Math.toIntExact(line));
      for (int at = 0; at < columns.length; at++) {
        Object value = columns[at] < 0 ? null : row.apply(columns[at]);
        if (value != null && erased.get(at).contains(value.toString())) {
          matched.set((int) line);
        }
      }
    }
  }
}
