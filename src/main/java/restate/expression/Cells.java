package restate.expression;

import static restate.expression.Inputs.NO_CELL;

import com.google.common.math.LongMath;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import restate.model.ColumnType;
import restate.model.ColumnType.Kind;
import restate.model.PackedRows;

/**
 * Gives a term's value as a cell of {@link PackedRows}, so that arithmetic makes no objects.
 *
 * <p>This is only a short cut. It may give {@link Inputs#NO_CELL} for any row, and the term is then
 * evaluated on objects. It may throw only what that would throw.
 */
interface Cells {
  /** Belongs to each term that has no short cut. */
  Cells NONE = inputs -> NO_CELL;

  /** The most digits that a long always holds. */
  int MOST_DIGITS = 18;

  long evaluate(Inputs inputs);

  @SuppressWarnings("ReferenceEquality")
  default boolean exists() {
    return this != NONE;
  }

  default Cells map(LongUnaryOperator function) {
    if (!exists()) {
      return NONE;
    }
    return inputs -> {
      long cell = evaluate(inputs);
      return cell == NO_CELL ? NO_CELL : function.applyAsLong(cell);
    };
  }

  default Cells combine(Cells other, LongBinaryOperator function) {
    if (!exists() || !other.exists()) {
      return NONE;
    }
    return inputs -> {
      long left = evaluate(inputs);
      long right = left == NO_CELL ? NO_CELL : other.evaluate(inputs);
      return right == NO_CELL ? NO_CELL : function.applyAsLong(left, right);
    };
  }

  /** Combines doubles. A result that is not finite has no cell. */
  default Cells combineReals(Cells other, DoubleBinaryOperator function) {
    return combine(
        other,
        (a, b) -> {
          double result = function.applyAsDouble(real(a), real(b));
          return Double.isFinite(result) ? Double.doubleToRawLongBits(result) : NO_CELL;
        });
  }

  /** Moves the point of exact numbers to the right, or to the left where that loses no digit. */
  default Cells shift(int digits) {
    if (Math.abs(digits) > MOST_DIGITS) {
      return NONE;
    }
    long unit = LongMath.pow(10, Math.abs(digits));
    if (digits < 0) {
      return map(cell -> cell % unit == 0 ? cell / unit : NO_CELL);
    }
    return digits == 0 ? this : map(cell -> unsaturated(LongMath.saturatedMultiply(cell, unit)));
  }

  default Cells within(long greatest) {
    return map(cell -> Math.abs(cell) <= greatest ? cell : NO_CELL);
  }

  /** Takes the result of saturating arithmetic, which has no cell at either end of the range. */
  static long unsaturated(long result) {
    return result == Long.MAX_VALUE ? NO_CELL : result;
  }

  static double real(long cell) {
    return Double.longBitsToDouble(cell);
  }

  static Cells ofInput(ColumnType type, int position) {
    return switch (PackedRows.Encoding.of(type)) {
      case TEXT, OBJECT -> NONE;
      default -> type.kind() == Kind.FLOAT ? NONE : inputs -> inputs.cell(position);
    };
  }

  static Cells ofConstant(ColumnType type, @Nullable Object value) {
    long cell = cellOf(value);
    return cell != NO_CELL && boxer(type).apply(cell).equals(value) ? inputs -> cell : NONE;
  }

  /** Returns what makes objects of a type's cells. A decimal's cell has the scale of its type. */
  static LongFunction<Object> boxer(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> cell -> cell != 0;
      case DOUBLE -> Cells::real;
      case DECIMAL -> cell -> BigDecimal.valueOf(cell, type.scale());
      case DATE -> LocalDate::ofEpochDay;
      case TIMESTAMP -> cell -> Instant.ofEpochSecond(0, cell);
      default -> Long::valueOf;
    };
  }

  /** Returns the cell that a value has if it fits one. */
  private static long cellOf(@Nullable Object value) {
    if (value instanceof Double real) {
      return Double.doubleToRawLongBits(real);
    } else if (value instanceof BigDecimal number) {
      return number.unscaledValue().longValue();
    } else if (value instanceof LocalDate date) {
      return date.toEpochDay();
    } else if (value instanceof Instant time) {
      return TimeUnit.SECONDS.toNanos(time.getEpochSecond()) + time.getNano();
    }
    return value instanceof Long whole ? whole : NO_CELL;
  }
}
