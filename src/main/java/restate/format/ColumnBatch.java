package restate.format;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import restate.format.batch.ByteArena;
import restate.format.batch.FieldBatch;
import restate.format.batch.PlannedField;
import restate.format.batch.SourceColumn;

/** A batch of records from a format that stores them a column at a time. */
public record ColumnBatch<C extends SourceColumn>(
    int size, ByteArena arena, long weight, List<C> columns) implements BatchReader.Batch {
  @Override
  public void fill(FieldBatch target, List<PlannedField> fields) {
    BitSet rows = new BitSet();
    rows.set(0, target.size());
    for (int at = 0; at < fields.size(); at++) {
      columns.get(at).fill(target, fields.get(at), rows);
    }
  }

  @Override
  public List<@Nullable Object> values(int row) {
    AtomicInteger count = new AtomicInteger();
    List<@Nullable Object> values = new ArrayList<>(columns.size());
    columns.forEach(column -> values.add(column.value(row, count)));
    return values;
  }
}
