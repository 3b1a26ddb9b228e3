package restate.rows.compute;

import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.expression.Inputs;
import restate.model.PackedRows;
import restate.rows.step.BadValueException;
import restate.rows.step.PackedRow;

/** Evaluates a formula on the records of one batch, straight from the cells of its inputs. */
final class BatchFormula implements Inputs {
  private final RowFormula formula;
  private final PackedRow row;

  /** The cells of the input at each position, or null where it has one of the constants. */
  private final PackedRows.@Nullable Vector[] vectors;

  private final @Nullable Object[] constants;
  private final RecentResults recent;

  BatchFormula(
      RowFormula formula,
      PackedRow row,
      PackedRows.@Nullable Vector[] vectors,
      @Nullable Object[] constants) {
    this.formula = formula;
    this.row = row;
    this.vectors = vectors;
    this.constants = constants;
    this.recent = new RecentResults(vectors);
  }

  @Nullable Object evaluate() throws BadValueException {
    if (recent.find(row.position(), row.bytes())) {
      return recent.found();
    }
    Object result = formula.evaluate(this);
    recent.add(row.position(), result);
    return result;
  }

  @Override
  public @Nullable Object value(int position) {
    PackedRows.Vector vector = vectors[position];
    return vector == null
        ? constants[position]
        : vector.value(row.position(), row.bytes(), List.of());
  }

  @Override
  public long cell(int position) {
    PackedRows.Vector vector = vectors[position];
    int at = row.position();
    return vector == null || vector.isNull(at) ? NO_CELL : vector.cells()[at];
  }
}
