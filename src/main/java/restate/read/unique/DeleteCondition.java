package restate.read.unique;

import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.error.Refusal;
import restate.error.Wording;
import restate.expression.CompiledFormula;
import restate.expression.EvaluationException;
import restate.model.Column;
import restate.model.Formula;
import restate.model.PartitionKeys;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.model.RowShape;

/** Tests the rows of one file against {@code unique.delete-when}. */
final class DeleteCondition {
  private final String file;
  private final CompiledFormula compiled;
  private final @Nullable Object[] arguments;

  /** Each input's column, or -1 if its value is the same for the whole file. */
  private final int[] columns;

  DeleteCondition(Formula recorded, RowShape shape, KeyCollector.Origin origin) {
    this.file = Wording.printable(origin.file());
    // Rows have a column in its present type, which may be wider than the recorded one.
    List<Column> inputs = recorded.inputs().stream().map(one -> inRows(one, shape)).toList();
    try {
      this.compiled = CompiledFormula.of(new Formula(recorded.sql(), inputs, recorded.type()));
    } catch (IllegalArgumentException e) {
      throw new Refusal(
          "Its unique.delete-when no longer fits the columns: "
              + e.getMessage()
              + ".\nTo apply today's settings: restate reprocess --stale");
    }
    this.arguments = compiled.newArguments();
    this.columns = inputs.stream().mapToInt(one -> shape.indexOf(one.name())).toArray();
    for (int at = 0; at < columns.length; at++) {
      if (inputs.get(at).name().equals(PartitionKeys.PROCESS_TIME)) {
        compiled.put(arguments, at, origin.period().map(PeriodId::digits).orElse(null));
      }
    }
  }

  boolean isMet(RowBatch batch, int row) {
    for (int at = 0; at < columns.length; at++) {
      if (columns[at] >= 0) {
        compiled.put(arguments, at, batch.value(row, columns[at]));
      }
    }
    try {
      return Boolean.TRUE.equals(compiled.evaluate(arguments));
    } catch (EvaluationException e) {
      throw new Refusal(
          file
              + ": unique.delete-when cannot be computed for a record: "
              + e.getMessage()
              + ".\nGuard it with TRY_CAST or CASE. To reject such records, move it to a boolean column with sql and stored: false, and name that in delete-when.");
    }
  }

  private static Column inRows(Column input, RowShape shape) {
    int position = shape.indexOf(input.name());
    return position < 0 ? input : shape.columns().get(position);
  }
}
