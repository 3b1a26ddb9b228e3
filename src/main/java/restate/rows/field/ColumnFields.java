package restate.rows.field;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.BadFileException;
import restate.format.record.FieldNames;
import restate.format.record.InputLimits;
import restate.format.record.JsonValues;
import restate.format.record.TypedValue;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.FieldMapping;
import restate.model.ReadSpec;
import restate.rows.MappedRecordReader;
import restate.rows.folder.FolderFields;
import restate.rows.step.BadValueException;
import restate.rows.timeparts.JoinedTime;

/** Gives each column the value that its {@link FieldMapping} asks for, from one file's records. */
public final class ColumnFields {
  private static final int LONGEST_REMEMBERED = 200;

  private final ReadSpec readSpec;
  private final String file;
  private final List<Column> plain;
  private final FieldNames plainNames;
  private final Set<String> paths;
  private final FieldPaths finder;
  private final IgnoredFields ignored;
  private final DropFields drop;
  private final StructRemainders structs = new StructRemainders();
  private final Map<String, Integer> plainPositions = new HashMap<>();
  private final List<Column> clear;
  private final Map<String, JoinedTime> joinedTimes = new HashMap<>();

  public ColumnFields(ReadSpec readSpec, String file) {
    Map<String, FieldMapping.Source> sources = readSpec.mapping().sources();
    this.readSpec = readSpec;
    this.file = FolderFields.withoutHidden(file, readSpec);
    this.drop = new DropFields(readSpec);
    this.clear =
        readSpec.columns().stream()
            .filter(column -> !readSpec.shaping().masked().contains(column.name()))
            .toList();
    this.plain = clear.stream().filter(column -> !sources.containsKey(column.name())).toList();
    this.plainNames = new FieldNames(Lists.transform(plain, Column::name));
    this.paths =
        clear.stream()
            .filter(column -> !plain.contains(column))
            .flatMap(column -> readSpec.mapping().pathsOf(column.name()).stream())
            .collect(toSet());
    this.finder = new FieldPaths(paths);
    for (Column column : clear) {
      if (column.type().isTime() && sources.containsKey(column.name())) {
        joinedTimes.put(
            column.name(),
            new JoinedTime(
                readSpec.mapping().pathsOf(column.name()), readSpec.read().timeFormat()));
      }
    }
    this.ignored =
        new IgnoredFields(
            readSpec.hiddenPaths(),
            Sets.union(paths, plain.stream().map(Column::name).collect(toSet())));
  }

  /** Returns the value of a {@code $file} column. */
  String file() {
    return file;
  }

  public IgnoredFields ignored() {
    return ignored;
  }

  /** Returns false for null and for empty text, which nothing is lost by leaving out. */
  static boolean hasValue(@Nullable Object value) {
    return value != null
        && !value.equals("")
        && !value.equals(Map.of())
        && !value.equals(List.of());
  }

  /** Returns a scalar as it is written, and any other value as JSON. */
  public static String text(@Nullable Object value) {
    return value instanceof String text
        ? text
        : value instanceof TypedValue typed ? typed.text() : JsonValues.write(value);
  }

  /** Checks a header or a schema once for all its records. */
  public void checkNames(List<String> fields) {
    Set<String> seen = new HashSet<>();
    for (String field : fields) {
      if (!seen.add(field)) {
        throw new BadFileException("it has the field " + Wording.quoted(field) + " twice");
      }
    }
    List<String> wanted = readSpec.mapping().pathsOf(readSpec.eventTime());
    if (fields.stream()
        .noneMatch(
            field ->
                wanted.stream().anyMatch(path -> FieldPaths.leadsTo(field, path))
                    || plainColumn(field)
                        .filter(column -> column.name().equals(readSpec.eventTime()))
                        .isPresent())) {
      throw new BadFileException(
          "it has no field for the event time, "
              + Wording.some(wanted)
              + ". Its fields are "
              + Wording.some(fields));
    }
    List<String> strangers =
        fields.stream()
            .filter(
                field ->
                    !MappedRecordReader.isNameless(field)
                        && plainColumn(field).isEmpty()
                        && !ignored.includes(field)
                        && !drop.reads(field))
            .filter(
                field ->
                    Stream.concat(paths.stream(), readSpec.hiddenPaths().stream())
                        .noneMatch(path -> FieldPaths.leadsTo(field, path)))
            .map(Wording::quoted)
            .toList();
    if (!strangers.isEmpty() && !readSpec.allowsExtraFields()) {
      throw new BadFileException(
          "there is no column for "
              + Wording.some(strangers)
              + ". Append to columns or to source.ignore-fields, or add a column from $rest");
    }
  }

  /**
   * Returns the values of the columns that are not masked, or null if the record is dropped. A
   * column for which the record has no field is left out.
   */
  public @Nullable Map<String, @Nullable Object> map(long line, Map<?, ?> whole)
      throws BadValueException {
    TakenFields taken = new TakenFields();
    if (drop.appliesTo(whole, taken)) {
      return null;
    }
    Map<?, ?> record = ignored.removeFrom(whole);
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    fillPlain(record, row, taken);
    for (Column column : clear) {
      FieldMapping.Source source = readSpec.mapping().sources().get(column.name());
      if (source != null && !source.paths().isEmpty()) {
        List<FieldPaths.@Nullable Found> found = new ArrayList<>();
        for (String path : source.paths()) {
          found.add(find(whole, record, path));
        }
        if (found.stream().anyMatch(Objects::nonNull)) {
          row.put(
              column.name(),
              source.kind() == FieldMapping.Kind.JOIN
                  ? join(column, source, found, taken)
                  : first(column, found, taken));
        }
      }
    }
    Optional<String> stranger =
        readSpec.allowsExtraFields() ? Optional.empty() : taken.firstStranger(record);
    if (stranger.isPresent()) {
      throw new BadValueException(
          "there is no column for the field "
              + Wording.quoted(stranger.get())
              + "; see source.ignore-fields and $rest");
    }
    fillBuiltIn(line, () -> taken.leftOver(record, structs), row);
    return row;
  }

  /** Returns the positions of the column's paths that lead to the field at these keys. */
  List<Integer> pathsFinding(Column column, Map<?, ?> whole, List<String> keys)
      throws BadValueException {
    FieldMapping.Source source = readSpec.mapping().sources().get(column.name());
    if (source == null) {
      boolean named = keys.size() == 1 && plainColumn(keys.get(0)).equals(Optional.of(column));
      return named && !ignored.removeFrom(whole).isEmpty() ? List.of(0) : List.of();
    }
    List<Integer> positions = new ArrayList<>();
    for (int at = 0; at < source.paths().size(); at++) {
      if (FieldPaths.isAt(find(whole, ignored.removeFrom(whole), source.paths().get(at)), keys)) {
        positions.add(at);
      }
    }
    return positions;
  }

  private FieldPaths.@Nullable Found find(Map<?, ?> whole, Map<?, ?> visible, String path)
      throws BadValueException {
    return finder.find(ignored.encloses(path) ? ignored.removeAround(whole, path) : visible, path);
  }

  private void fillBuiltIn(
      long line,
      Supplier<Map<String, @Nullable Object>> leftOver,
      Map<String, @Nullable Object> row) {
    for (Column column : clear) {
      FieldMapping.Source source = readSpec.mapping().sources().get(column.name());
      switch (source == null ? FieldMapping.Kind.FROM : source.kind()) {
        case FILE -> row.put(column.name(), file);
        case LINE -> row.put(column.name(), TypedValue.of(TypedValue.Kind.NUMBER, line));
        case REST ->
            row.put(
                column.name(),
                Optional.of(leftOver.get()).filter(rest -> !rest.isEmpty()).orElse(null));
        case FROM, JOIN -> {}
      }
    }
  }

  private Optional<Column> plainColumn(String field) {
    // Records share their names, and a match that ignores punctuation is slow.
    boolean remembered =
        field.length() <= LONGEST_REMEMBERED && plainPositions.size() < InputLimits.FIELDS;
    int position =
        remembered
            ? plainPositions.computeIfAbsent(field, plainNames::columnOf)
            : plainNames.columnOf(field);
    return position < 0 ? Optional.empty() : Optional.of(plain.get(position));
  }

  /** Of two fields that match one column, the one that a {@code from} names is not meant. */
  private void fillPlain(Map<?, ?> record, Map<String, @Nullable Object> row, TakenFields taken)
      throws BadValueException {
    IdentityHashMap<Column, String> fields = new IdentityHashMap<>();
    for (Object key : record.keySet()) {
      String field = String.valueOf(key);
      Optional<Column> column = plainColumn(field);
      String rival = column.map(fields::get).orElse(null);
      if (rival != null && !paths.contains(rival) && !paths.contains(field)) {
        throw new BadValueException(
            "the field " + Wording.quoted(field) + " is there twice, in different spellings");
      } else if (column.isPresent()
          && (rival == null || !paths.contains(field) || field.equals(column.get().name()))) {
        fields.put(column.get(), field);
      }
    }
    for (Column column : plain) {
      String field = fields.get(column);
      if (field != null) {
        row.put(column.name(), record.get(field));
        taken.take(List.of(field), column.type());
      }
    }
  }

  /**
   * A later alternative with a value of its own is no stranger, but it does go to {@code $rest}.
   */
  private @Nullable Object first(
      Column column, List<FieldPaths.@Nullable Found> alternatives, TakenFields taken) {
    Object value = null;
    for (FieldPaths.Found found : alternatives) {
      if (found != null
          && !(hasValue(value) && hasValue(found.value()) && readSpec.mapping().hasRest())) {
        taken.take(found.keys(), column.type());
        value = hasValue(value) || found.value() == null ? value : found.value();
      }
    }
    return value;
  }

  private @Nullable String join(
      Column column,
      FieldMapping.Source source,
      List<FieldPaths.@Nullable Found> parts,
      TakenFields taken)
      throws BadValueException {
    List<@Nullable Object> values = new ArrayList<>();
    for (FieldPaths.Found part : parts) {
      values.add(part == null ? null : part.value());
      if (part != null) {
        taken.take(part.keys(), ColumnType.STRING);
      }
    }
    return join(column, source, values);
  }

  /**
   * Text is joined from the parts that are there. A time without one of its parts would be wrong.
   */
  @Nullable String join(Column column, FieldMapping.Source source, List<@Nullable Object> parts)
      throws BadValueException {
    List<String> texts = new ArrayList<>();
    String missing = null;
    for (int i = 0; i < parts.size(); i++) {
      Object value = parts.get(i);
      if (hasValue(value)) {
        texts.add(text(value));
      } else {
        missing = source.paths().get(i);
      }
    }
    if (missing != null
        && !texts.isEmpty()
        && (!column.type().isText() || column.name().equals(readSpec.eventTime()))) {
      throw new BadValueException(column.name() + " lacks its part " + Wording.quoted(missing));
    }
    if (texts.isEmpty()) {
      return null;
    }
    JoinedTime time = joinedTimes.get(column.name());
    return time == null ? String.join(" ", texts) : time.of(texts);
  }
}
