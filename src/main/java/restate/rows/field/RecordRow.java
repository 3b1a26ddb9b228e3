package restate.rows.field;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.RawRecord;
import restate.format.record.TypedValue;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.FieldMapping;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.rows.step.BadValueException;
import restate.rows.step.MutableRow;
import restate.rows.step.RawValues;
import restate.rows.step.RowStep;
import restate.rows.step.Slots;

/**
 * Shows the steps one record of the general reader at a time. It looks for a field only when a step
 * asks, so a record that is dropped is not also a reject.
 */
public final class RecordRow implements MutableRow {
  private final ReadSpec readSpec;
  private final Slots slots;
  private final ColumnFields clear;
  private final ColumnFields masked;
  private final DropFields drop;
  private final Converter converter;
  private final StructRemainders structs = new StructRemainders();
  private final List<Integer> clearColumns;

  /** The order in which values are converted, which decides the fault that a reject names. */
  private final List<Integer> order;

  private final FieldPaths.@Nullable Found[] found;
  private final @Nullable Object[] values;
  private final boolean[] present;
  private long line;
  private Map<?, ?> whole = Map.of();
  private @Nullable Map<?, ?> visible;
  private boolean dropped;

  /** The fault of a masked field, which a reject names only if the other fields have none. */
  private @Nullable BadValueException maskedFault;

  /** Converts the value of a column of the read spec. */
  public interface Converter {
    @Nullable Object convert(int column, ColumnType type, @Nullable Object raw)
        throws BadValueException;
  }

  public RecordRow(ReadSpec readSpec, Converter converter) {
    this.readSpec = readSpec;
    this.converter = converter;
    this.slots = new Slots(readSpec);
    this.clear = new ColumnFields(readSpec, false);
    this.masked = new ColumnFields(readSpec, true);
    this.drop = new DropFields(readSpec);
    this.clearColumns = clear.columns();
    this.order = Stream.concat(clearColumns.stream(), masked.columns().stream()).toList();
    this.found = new FieldPaths.Found[slots.size()];
    this.values = new Object[slots.size()];
    this.present = new boolean[slots.size()];
  }

  /** Throws a {@link BadFileException} unless a header or a schema fits the columns. */
  public void checkNames(List<String> fields) {
    clear.checkNames(fields, drop);
  }

  /** Returns the fields that must not show in a reject. */
  public IgnoredFields hidden() {
    return clear.ignored();
  }

  /** Moves on to another record. */
  public void start(long number, Map<?, ?> fields) {
    line = number;
    whole = fields;
    visible = null;
    dropped = false;
    maskedFault = null;
    Arrays.fill(found, null);
  }

  public void apply(List<RowStep> steps) throws BadValueException {
    for (int at = 0; at < steps.size() && !dropped; at++) {
      steps.get(at).apply(this);
    }
  }

  /** Throws if the record is kept, and a field is ambiguous, or neither read nor allowed. */
  public void checkFields() throws BadValueException {
    if (dropped) {
      return;
    }
    Map<?, ?> fields = findColumns();
    Optional<String> stranger =
        readSpec.allowsExtraFields() ? Optional.empty() : taken().firstStranger(fields);
    if (stranger.isPresent()) {
      throw new BadValueException(
          Reject.NO_COLUMN
              + Wording.quoted(stranger.get())
              + "; see source.ignore-fields and $rest");
    }
    if (maskedFault != null) {
      throw maskedFault;
    }
  }

  /** Returns the record with the columns' own names. One that has no field is left out. */
  public RawRecord toRecord(Supplier<String> raw) {
    if (dropped) {
      return RawRecord.dropped(line);
    }
    List<String> names = new ArrayList<>(order.size());
    List<@Nullable Object> own = new ArrayList<>(order.size());
    for (int column : order) {
      if (present[slots.ofColumn(column)]) {
        names.add(readSpec.columns().get(column).name());
        own.add(values[slots.ofColumn(column)]);
      }
    }
    return new RawRecord(line, names, own, raw, null);
  }

  @Override
  public Content content(int slot) throws BadValueException {
    Object value = get(slot);
    if (value == null) {
      return present[slot] ? Content.NULL : Content.ABSENT;
    }
    return RawValues.hasValue(value) ? Content.VALUE : Content.EMPTY;
  }

  @Override
  public @Nullable Object get(int slot) throws BadValueException {
    if (slot < slots.ofDropRule(0)) {
      findColumns();
    } else {
      found[slot] = drop.find(slot - slots.ofDropRule(0), whole);
      fill(slot);
    }
    return values[slot];
  }

  @Override
  public @Nullable Object typed(int column, ColumnType type) throws BadValueException {
    return converter.convert(column, type, get(slots.ofColumn(column)));
  }

  @Override
  public void set(int slot, @Nullable Object value) throws BadValueException {
    findColumns();
    values[slot] = value;
    present[slot] = true;
  }

  @Override
  public void copy(int from, int to) throws BadValueException {
    set(to, get(from));
    present[to] = present[from];
  }

  @Override
  public void setToLine(int slot) throws BadValueException {
    set(slot, TypedValue.of(TypedValue.Kind.NUMBER, line));
  }

  @Override
  public void leave(int slot) throws BadValueException {
    findColumns();
    found[slot] = null;
  }

  @Override
  public @Nullable Map<String, @Nullable Object> leftOver() throws BadValueException {
    Map<?, ?> fields = findColumns();
    Map<String, @Nullable Object> rest = taken().leftOver(fields, structs);
    return rest.isEmpty() ? null : rest;
  }

  @Override
  public void drop() {
    dropped = true;
  }

  /** Fills the columns' slots on the first call, and returns the fields that are not hidden. */
  @CanIgnoreReturnValue
  private Map<?, ?> findColumns() throws BadValueException {
    if (visible == null) {
      visible = clear.findAll(whole, found);
      try {
        masked.findAll(whole, found);
      } catch (BadValueException e) {
        maskedFault = e;
      }
      for (int slot = 0; slot < slots.ofDropRule(0); slot++) {
        fill(slot);
      }
    }
    return visible;
  }

  private void fill(int slot) {
    FieldPaths.Found field = found[slot];
    present[slot] = field != null;
    values[slot] = field == null ? null : field.value();
  }

  private TakenFields taken() {
    TakenFields taken = new TakenFields();
    for (int slot = slots.ofDropRule(0); slot < slots.size(); slot++) {
      taken.allow(found[slot]);
    }
    for (int at : clearColumns) {
      Column column = readSpec.columns().get(at);
      boolean joins = readSpec.mapping().kindOf(column.name()) == FieldMapping.Kind.JOIN;
      for (int slot = slots.ofColumn(at); slot < slots.ofColumn(at + 1); slot++) {
        taken.take(found[slot], joins ? ColumnType.STRING : column.type());
      }
    }
    return taken;
  }
}
