package restate.rows.compare;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import restate.model.ColumnType;
import restate.rows.convert.IsoTimes;

/** Takes a value back to the type that its column had when the row was written. */
final class FormerType {
  private FormerType() {}

  /** Returns what the type would have kept of the value, or the value if it has no such form. */
  static @Nullable Object narrow(@Nullable Object value, ColumnType type) {
    if (value == null || type.isText()) {
      return value;
    }
    String text = value.toString().strip();
    try {
      return switch (type.kind()) {
        case FLOAT -> value instanceof Number number ? number.floatValue() : Float.parseFloat(text);
        case DOUBLE -> Double.valueOf(text);
        case TINYINT, SMALLINT, INT, BIGINT, DECIMAL -> new BigDecimal(text);
        case BOOLEAN -> text.matches("(?i)t|true|1");
        default -> IsoTimes.fromHive(text).<Object>map(time -> time).orElse(value);
      };
    } catch (NumberFormatException e) {
      return text.isEmpty() ? null : value;
    }
  }
}
