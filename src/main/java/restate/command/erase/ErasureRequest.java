package restate.command.erase;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.archive.erasure.RecordFinder;
import restate.config.ShapingSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.format.catalog.Formats;
import restate.format.record.BadFileException;
import restate.format.text.Line;
import restate.format.text.LineSplitter;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ErasedValues;
import restate.model.MaskKey;
import restate.model.ReadSettings;
import restate.model.RowShape;
import restate.storage.FileEntry;
import restate.storage.Location;

/** The values that {@code erase} was given. Nothing stores or prints them. */
public final class ErasureRequest {
  /** Their hashes go into one entry of the ledger, and every later load holds them in memory. */
  private static final int MOST_VALUES = 1_000_000;

  /** Text that is pasted from mail or a spreadsheet may end in characters that do not show. */
  private static final CharMatcher BLANK =
      CharMatcher.whitespace().or(CharMatcher.anyOf("\u200B\u200E\u200F\u2060\uFEFF"));

  /** What to do about a value that the column also has in another case. */
  public enum Case {
    /** Refuse the request, since it may be the same person or another. */
    ASK,
    IGNORE,
    EXACT
  }

  private final String column;
  private final Case cases;
  private final Set<String> values;

  /** Each value's line in the file, or its place among those of the flags. */
  private final List<Long> positions;

  private ErasureRequest(String column, Map<String, Long> values, Case cases) {
    this.cases = cases;
    this.column = column.toLowerCase(Locale.ROOT);
    this.values = values.keySet();
    this.positions = List.copyOf(values.values());
  }

  /** Takes the values of the flags as they are, and those of the file one to a line. */
  public static ErasureRequest of(
      String column, List<String> given, Optional<Location> file, Case cases) {
    Map<String, Long> values = new LinkedHashMap<>();
    for (int at = 0; at < given.size(); at++) {
      values.putIfAbsent(given.get(at), at + 1L);
    }
    if (given.stream().anyMatch(String::isBlank)) {
      throw usage("A --value is empty. Check the variable that it came from.");
    }
    file.ifPresent(list -> read(list, values));
    if (values.isEmpty()) {
      throw usage(
          "There is no value to erase. Pass --value V, or --values-file F with one on each line.");
    }
    return new ErasureRequest(column, values, cases);
  }

  Case cases() {
    return cases;
  }

  int size() {
    return values.size();
  }

  /** Returns the text with the values taken out, for the reason that is stored with them. */
  public String redact(String text) {
    return ErasedValues.inAnyCase(column, "", values).redact(text);
  }

  /**
   * Returns the values as the column spells them. A masked column's table has their masks and its
   * archive has the values, so both count.
   */
  Spellings spell(RowShape shape, Ledger ledger, ShapingSettings shaping) {
    if (shape.indexOf(column) < 0 || column.equals(shape.eventTime())) {
      throw usage(
          "--column must name a column other than the event time: "
              + Wording.some(Lists.transform(shape.columns(), Column::name))
              + ".");
    }
    ColumnType type = shape.columns().get(shape.indexOf(column)).type();
    boolean whole =
        type.kind() == ColumnType.Kind.DECIMAL
            ? type.scale() == 0
            : type.isNumber() && !type.isFractional();
    if (!type.isText() && !whole) {
      throw usage(
          "erase takes a column of text or of whole numbers, and "
              + Wording.printable(column)
              + " is "
              + type
              + ".\nAppend a string column that takes the id from its field, reprocess, and erase by that column.");
    }
    List<String> spelled = new ArrayList<>();
    for (String value : values) {
      Optional<String> spelling = RecordFinder.spelling(value, type);
      if (spelling.isEmpty()) {
        throw usage(
            "Value number "
                + positions.get(spelled.size())
                + " is not a whole number, as "
                + Wording.printable(column)
                + " needs. Nothing was erased.");
      }
      spelled.add(spelling.get());
    }
    Optional<String> fingerprint =
        ledger
            .readSpecs()
            .filter(readSpec -> readSpec.shaping().masked().contains(column))
            .flatMap(readSpec -> Stream.ofNullable(readSpec.shaping().maskKey()))
            .findFirst();
    return new Spellings(
        column,
        spelled,
        positions,
        fingerprint.isPresent() || shaping.rules().masked().contains(column)
            ? Optional.of(MaskKey.require(shaping.maskKey(), fingerprint.orElse(null)))
            : Optional.empty());
  }

  /** White space around a value is left out, and so are the quotes that a spreadsheet adds. */
  private static void read(Location list, Map<String, Long> values) {
    FileEntry entry =
        list.stat()
            .filter(found -> !found.isFolder())
            .orElseThrow(
                () -> usage("There is no file " + Wording.printable(list.toString()) + "."));
    try (LineSplitter lines =
        Formats.text(InputFile.of(entry, ReadHints.NONE), ReadSettings.DETECTED).lines()) {
      for (Line line; (line = lines.next()) != null; ) {
        String value = BLANK.trimFrom(line.text());
        if (line.problem() != null || value.contains("\t")) {
          throw usage(
              "Line "
                  + line.number()
                  + " of --values-file "
                  + (line.problem() != null ? "is not UTF-8" : "has a tab")
                  + ". Save it as UTF-8, with one value on each line.");
        }
        values.putIfAbsent(
            value.matches("\".*\"")
                ? value.substring(1, value.length() - 1).replace("\"\"", "\"")
                : value,
            line.number());
        values.remove("");
        if (values.size() > MOST_VALUES) {
          throw usage(
              "--values-file has more than the limit of "
                  + Wording.count(MOST_VALUES, "value")
                  + ". Split it.");
        }
      }
    } catch (BadFileException e) {
      throw usage("Cannot read --values-file: " + e.getMessage() + ".");
    }
  }

  private static Failure usage(String message) {
    return new Failure(ErrorCode.USAGE, message);
  }
}
