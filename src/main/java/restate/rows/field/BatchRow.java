package restate.rows.field;

import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.format.batch.FieldBatch;
import restate.format.batch.FieldVector;
import restate.format.batch.PlannedField;
import restate.format.record.BadFileException;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.FieldMapping;
import restate.model.PackedRows;
import restate.model.ReadSpec;
import restate.rows.step.BadValueException;

/**
 * Drops, maps and masks a batch of records a column at a time, as {@link ColumnFields} does with
 * one record. It leaves each column's value in that column's first slot.
 */
public final class BatchRow {
  private final FieldPlan plan;
  private final ReadSpec readSpec;

  private final FieldBatch batch;
  private final StructRemainders structs = new StructRemainders();

  /** Works on one record that is neither odd nor dropped. */
  private interface Step {
    void apply(int row) throws BadValueException;
  }

  public BatchRow(FieldPlan plan, FieldBatch batch) {
    this.plan = plan;
    this.readSpec = plan.readSpec();

    this.batch = batch;
  }

  public void map() {
    List<String> keys = plan.folders().keys();
    for (int folder = 0; folder < keys.size(); folder++) {
      addFolder(keys.get(folder), batch.slot(plan.folderSlot(folder)));
    }
    for (int rule = 0; rule < readSpec.shaping().drop().size(); rule++) {
      drop(rule, batch.slot(plan.dropSlot(rule)));
    }
    for (int at = 0; at < readSpec.columns().size(); at++) {
      Column column = readSpec.columns().get(at);
      List<FieldVector> slots =
          IntStream.range(plan.firstSlot(at), plan.firstSlot(at + 1))
              .mapToObj(batch::slot)
              .toList();
      FieldVector result = slots.get(0);
      choose(column, slots);
      if (readSpec.shaping().masked().contains(column.name())) {
        forEachRow(row -> mask(result, row));
      } else if (readSpec.mapping().hasRest() && !column.type().parts().isEmpty()) {
        forEachRow(row -> checkNothingLeft(result, row, column.type()));
      }
    }
  }

  /** Gives a folder's value to each record that has no such field of its own. */
  private void addFolder(String key, FieldVector own) {
    PlannedField field = plan.root().child(key);
    String value = plan.folders().values().get(key);
    byte kind = value == null ? FieldVector.NULL : FieldVector.TEXT;
    long span = value == null ? 0 : batch.arena().append(value);
    forEachRow(
        row -> {
          if (own.kind(row) == FieldVector.ABSENT) {
            batch.put(field, row, kind, span);
          }
        });
  }

  private void drop(int rule, FieldVector field) {
    forEachRow(
        row -> {
          if (plan.drop().meets(rule, batch.box(field, row))) {
            batch.markDropped(row);
          }
        });
  }

  private void choose(Column column, List<FieldVector> slots) {
    FieldMapping.Source source = readSpec.mapping().sources().get(column.name());
    FieldVector result = slots.get(0);
    if (source == null) {
      return;
    }
    switch (source.kind()) {
      case FROM ->
          slots.stream().skip(1).forEach(other -> forEachRow(row -> first(result, other, row)));
      case JOIN -> forEachRow(row -> join(column, source, slots, row));
      case FILE -> {
        long name = batch.arena().append(plan.file());
        forEachRow(row -> result.set(row, FieldVector.TEXT, name));
      }
      // A batch learns the numbers of its lines only when it is delivered.
      case LINE -> forEachRow(row -> result.set(row, FieldVector.LONG, 0));
      case REST -> forEachRow(row -> set(result, row, batch.leftOver(row)));
    }
  }

  private void first(FieldVector result, FieldVector other, int row) {
    byte kind = other.kind(row);
    if (hasValue(result, row)) {
      if (readSpec.mapping().hasRest() && hasValue(other, row)) {
        batch.markOdd(row);
      }
    } else if (kind > FieldVector.NULL || result.kind(row) == FieldVector.ABSENT) {
      result.set(row, kind, other.value(row));
    }
  }

  private void join(Column column, FieldMapping.Source source, List<FieldVector> parts, int row)
      throws BadValueException {
    List<@Nullable Object> values = new ArrayList<>(parts.size());
    boolean present = false;
    for (FieldVector part : parts) {
      values.add(batch.box(part, row));
      present |= part.kind(row) != FieldVector.ABSENT;
    }
    if (present) {
      set(parts.get(0), row, plan.mapper().join(column, source, values));
    }
  }

  private void mask(FieldVector vector, int row) {
    Object value = batch.box(vector, row);
    if (value != null) {
      set(vector, row, plan.masked().mask(value));
    }
  }

  private void checkNothingLeft(FieldVector vector, int row, ColumnType type) {
    Object value = batch.box(vector, row);
    if (structs.of(value, type) != null) {
      batch.markOdd(row);
    } else if (vector.kind(row) == FieldVector.JSON) {
      set(vector, row, value);
    }
  }

  private boolean hasValue(FieldVector vector, int row) {
    return switch (vector.kind(row)) {
      case FieldVector.ABSENT, FieldVector.NULL -> false;
      case FieldVector.TEXT -> PackedRows.length(vector.value(row)) > 0;
      case FieldVector.JSON, FieldVector.OBJECT -> ColumnFields.hasValue(batch.box(vector, row));
      default -> true;
    };
  }

  private void set(FieldVector vector, int row, @Nullable Object value) {
    if (batch.isOverfull()) {
      batch.markOdd(row);
    } else if (value == null) {
      vector.set(row, FieldVector.NULL, 0);
    } else if (value instanceof String text) {
      vector.set(row, FieldVector.TEXT, batch.arena().append(text));
    } else {
      vector.set(row, FieldVector.OBJECT, batch.keep(value));
    }
  }

  private void forEachRow(Step step) {
    for (int row = 0; row < batch.size(); row++) {
      try {
        if (batch.isRow(row)) {
          step.apply(row);
        }
      } catch (BadValueException | BadFileException | DateTimeException e) {
        batch.markOdd(row);
      }
    }
  }
}
