package restate.rows.infer;

import com.google.common.collect.Lists;
import java.util.BitSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.format.Format;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.catalog.Formats;
import restate.format.record.BadFileException;
import restate.format.record.FieldNames;
import restate.format.record.JsonValues;
import restate.format.record.TypedValue;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.DateOrder;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowSink;
import restate.rows.ReadResult;
import restate.rows.RowReader;
import restate.rows.convert.TimeParser;
import restate.rows.field.DropFields;
import restate.rows.field.FieldPaths;
import restate.rows.folder.FolderFields;
import restate.rows.step.RawValues;

/**
 * Reads a whole file for its {@link NewFields}. It sees what a column from {@code $rest} would get,
 * and so no masked or ignored field. Only records that give rows count.
 */
public final class FieldSurvey implements RowSink {
  private final NewFields found;
  private final ReadSpec readSpec;
  private final List<Column> plain;
  private final FieldNames plainNames;

  /** A field with the name of a masked column may be the secret under a new name. */
  private final FieldNames maskedNames;

  private final DropFields drop;
  private final Map<String, @Nullable String> folders;
  private final boolean untyped;
  private final TimeParser times;
  private final IdentityHashMap<ColumnType, FieldNames> structs = new IdentityHashMap<>();
  private final Set<NewFields.Field> inRecord = new HashSet<>();
  private final BitSet rowLines = new BitSet();
  private @Nullable Map<String, @Nullable Object> leftOver;

  private FieldSurvey(NewFields found, InputFile file, Format format) {
    this.found = found;
    this.readSpec = found.readSpec();
    this.plain =
        readSpec.columns().stream()
            .filter(column -> !readSpec.mapping().sources().containsKey(column.name()))
            .toList();
    this.plainNames = new FieldNames(Lists.transform(plain, Column::name));
    this.maskedNames = new FieldNames(List.copyOf(readSpec.hiddenColumns()));
    this.drop = new DropFields(readSpec);
    this.times = new TimeParser(readSpec, Optional.empty(), any -> DateOrder.DAY_FIRST);
    this.folders = FolderFields.of(file.name()).values();
    this.untyped = format.has(Format.Trait.UNTYPED);
  }

  /** Adds the file's new fields. A file that cannot be read is left for its load to refuse. */
  public static void read(InputFile file, NewFields found) {
    ReadSpec lenient = found.readSpec().takingNewFields();
    Format format;
    boolean byPosition;
    try (RawRecordReader probe = Formats.open(file, lenient)) {
      format = probe.format();
      byPosition = probe.names().isEmpty() && format.has(Format.Trait.MAY_LACK_NAMES);
    } catch (BadFileException unreadable) {
      return;
    }
    FieldSurvey survey = new FieldSurvey(found, file, format);
    ReadResult result =
        RowReader.readWith(
            row -> survey.leftOver = row.leftOver(), file, lenient, found.shape(), survey);
    if (byPosition && result.dialect().folderFields().isEmpty()) {
      FurtherCells.read(file, survey.rowLines, found);
    }
  }

  @Override
  public void rows(RowBatch batch) {
    rowLines.set(Math.toIntExact(batch.line(0)));
    inRecord.clear();
    if (leftOver != null) {
      leftOver.forEach((name, value) -> seeField(name, false, value));
    }
  }

  @Override
  public void reject(Reject reject) {}

  @Override
  public boolean needsWholeTimes() {
    return false;
  }

  /** An object into which a path leads gets a column for each of its other fields. */
  private void seeField(String path, boolean nested, @Nullable Object value) {
    List<Column> readers = readersOf(path, nested);
    if (!readers.isEmpty()) {
      readers.forEach(column -> seeInside(List.of(column.name()), column.type(), value));
    } else if (isOpened(path) && JsonValues.expand(value) instanceof Map<?, ?> inner) {
      inner.forEach((key, part) -> seeField(path + "." + RawValues.text(key), true, part));
    } else if ((!drop.reads(path) || isOpened(path)) && maskedNames.columnOf(path) < 0) {
      boolean isCell = !nested && (untyped || Objects.equals(folders.get(path), value));
      see(new NewFields.Field(List.of(), path, nested), value, isCell);
    }
  }

  private List<Column> readersOf(String path, boolean nested) {
    int own = nested ? -1 : plainNames.columnOf(path);
    return readSpec.columns().stream()
        .filter(
            column ->
                (own >= 0 && column.equals(plain.get(own)))
                    || (readSpec.mapping().sources().containsKey(column.name())
                        && readSpec.mapping().pathsOf(column.name()).stream()
                            .anyMatch(path.strip()::equalsIgnoreCase)))
        .toList();
  }

  private boolean isOpened(String field) {
    return Stream.concat(
            drop.paths(),
            readSpec.mapping().sources().values().stream().flatMap(one -> one.paths().stream()))
        .anyMatch(path -> path.length() > field.length() && FieldPaths.leadsTo(field, path));
  }

  /** Looks for the fields that the structs in a type lack. */
  private void seeInside(List<String> place, ColumnType type, @Nullable Object value) {
    if (value instanceof List<?> elements && type.kind() == ColumnType.Kind.ARRAY) {
      elements.forEach(element -> seePart(place, type.parts().get(0), element));
    } else if (value instanceof Map<?, ?> entries && type.kind() == ColumnType.Kind.MAP) {
      entries.values().forEach(entry -> seePart(place, type.parts().get(1), entry));
    } else if (value instanceof Map<?, ?> entries && type.kind() == ColumnType.Kind.STRUCT) {
      FieldNames known =
          structs.computeIfAbsent(
              type, any -> new FieldNames(Lists.transform(type.parts(), Column::name)));
      entries.forEach(
          (key, entry) -> {
            int part = known.columnOf(RawValues.text(key));
            if (part >= 0) {
              seePart(place, type.parts().get(part), entry);
            } else {
              see(new NewFields.Field(place, RawValues.text(key), false), entry, false);
            }
          });
    }
  }

  private void seePart(List<String> place, Column part, @Nullable Object value) {
    seeInside(NewFields.below(place, part.name()), part.type(), value);
  }

  private void see(NewFields.Field field, @Nullable Object value, boolean isCell) {
    if (field.struct().isEmpty() && !inRecord.add(field.loosely())) {
      found.clash(field);
    }
    found.sampler(field, wouldBeLost(value, field.struct().isEmpty())).see(value, isCell);
    if (times.format() != null && wouldBeLost(value, false) && !isTime(value)) {
      found.notTime(field);
    }
  }

  private boolean isTime(@Nullable Object value) {
    return (value instanceof String || value instanceof TypedValue)
        && times.written(value).isPresent();
  }

  /** Returns true if the value makes its record a reject for as long as it has no column. */
  private boolean wouldBeLost(@Nullable Object value, boolean ofRecord) {
    if (!ofRecord || !readSpec.mapsFields()) {
      return value != null && !value.equals("");
    }
    return value instanceof Map<?, ?> fields
        ? fields.values().stream().anyMatch(part -> wouldBeLost(part, true))
        : RawValues.hasValue(value);
  }
}
