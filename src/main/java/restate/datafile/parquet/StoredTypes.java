package restate.datafile.parquet;

import java.util.List;
import java.util.Optional;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;
import restate.model.ColumnType;

/** Tells which column type a primitive Parquet type stands for. */
final class StoredTypes {
  private static final int MOST_DIGITS = 38;

  private StoredTypes() {}

  /** Returns empty for a type that no column has, such as an unsigned number or a time of day. */
  static Optional<ColumnType> of(PrimitiveType stored) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return decimal.getPrecision() > MOST_DIGITS
          ? Optional.empty()
          : Optional.of(
              new ColumnType(
                  ColumnType.Kind.DECIMAL, decimal.getPrecision(), decimal.getScale(), List.of()));
    }
    return Optional.ofNullable(logical == null ? kind(stored) : kind(logical)).map(ColumnType::of);
  }

  /** Returns true if a column of the wanted type has the stored values as they are, or widened. */
  static boolean fits(ColumnType stored, ColumnType wanted) {
    return stored.equals(wanted) || stored.widensTo(wanted) || (stored.isText() && wanted.isText());
  }

  private static ColumnType.@Nullable Kind kind(PrimitiveType stored) {
    return switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN -> ColumnType.Kind.BOOLEAN;
      case INT32 -> ColumnType.Kind.INT;
      case INT64 -> ColumnType.Kind.BIGINT;
      case INT96 -> ColumnType.Kind.TIMESTAMP;
      case FLOAT -> ColumnType.Kind.FLOAT;
      case DOUBLE -> ColumnType.Kind.DOUBLE;
      case BINARY -> ColumnType.Kind.BINARY;
      case FIXED_LEN_BYTE_ARRAY -> null;
    };
  }

  private static ColumnType.@Nullable Kind kind(LogicalTypeAnnotation logical) {
    if (logical instanceof IntLogicalTypeAnnotation whole && whole.isSigned()) {
      return switch (whole.getBitWidth()) {
        case Byte.SIZE -> ColumnType.Kind.TINYINT;
        case Short.SIZE -> ColumnType.Kind.SMALLINT;
        case Integer.SIZE -> ColumnType.Kind.INT;
        default -> ColumnType.Kind.BIGINT;
      };
    } else if (logical instanceof StringLogicalTypeAnnotation) {
      return ColumnType.Kind.STRING;
    } else if (logical instanceof DateLogicalTypeAnnotation) {
      return ColumnType.Kind.DATE;
    }
    return logical instanceof TimestampLogicalTypeAnnotation ? ColumnType.Kind.TIMESTAMP : null;
  }
}
