package restate.expression;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ColumnType.Kind;

/** The types of terms, and the type in which several terms meet. */
final class Types {
  static final int MOST_DIGITS = 38;

  static final ColumnType BOOLEAN = ColumnType.of(Kind.BOOLEAN);
  static final ColumnType INT = ColumnType.of(Kind.INT);
  static final ColumnType BIGINT = ColumnType.of(Kind.BIGINT);
  static final ColumnType FLOAT = ColumnType.of(Kind.FLOAT);
  static final ColumnType DOUBLE = ColumnType.of(Kind.DOUBLE);
  static final ColumnType BINARY = ColumnType.of(Kind.BINARY);
  static final ColumnType DATE = ColumnType.of(Kind.DATE);
  static final ColumnType TIMESTAMP = ColumnType.of(Kind.TIMESTAMP);

  /** The type of a bare NULL, which converts to any other. No column's type can be spelled so. */
  static final ColumnType NULL =
      new ColumnType(Kind.STRUCT, 0, 0, List.of(new Column("(null)", BOOLEAN)));

  private Types() {}

  static ColumnType decimal(int precision, int scale) {
    int digits = Math.min(Math.max(precision, scale), MOST_DIGITS);
    return new ColumnType(Kind.DECIMAL, digits, Math.min(scale, digits), List.of());
  }

  static ColumnType arrayOf(ColumnType element) {
    return new ColumnType(Kind.ARRAY, 0, 0, List.of(new Column("element", element)));
  }

  static ColumnType mapOf(ColumnType key, ColumnType value) {
    return new ColumnType(
        Kind.MAP, 0, 0, List.of(new Column("element", key), new Column("element", value)));
  }

  static boolean isWhole(ColumnType type) {
    return type.isNumber() && !type.isFractional();
  }

  /** Names a type in a message, as in {@code an int}. */
  static String a(ColumnType type) {
    return type.equals(NULL) ? "NULL" : (type.toString().matches("[ai].*") ? "an " : "a ") + type;
  }

  /** Returns the type that holds the values of all the terms. */
  static ColumnType common(List<? extends Term<?>> terms) {
    return terms.stream().map(Term::type).reduce(NULL, Types::common);
  }

  static ColumnType common(ColumnType one, ColumnType other) {
    if (one.equals(other) || other.equals(NULL)) {
      return one;
    }
    if (one.equals(NULL)) {
      return other;
    }
    if (one.isNumber() && other.isNumber()) {
      return Numeric.common(one, other);
    }
    if (one.isTime() && other.isTime()) {
      return TIMESTAMP;
    }
    if (one.parts().isEmpty() && other.parts().isEmpty() && (one.isText() || other.isText())) {
      return ColumnType.STRING;
    }
    return commonNested(one, other);
  }

  private static ColumnType commonNested(ColumnType one, ColumnType other) {
    if (!haveSameParts(one, other)) {
      throw new IllegalArgumentException(a(one) + " does not go with " + a(other) + "; use CAST");
    }
    List<Column> parts =
        IntStream.range(0, one.parts().size())
            .mapToObj(
                at -> new Column(one.parts().get(at).name(), common(one.part(at), other.part(at))))
            .toList();
    return new ColumnType(one.kind(), 0, 0, parts);
  }

  /** Returns true for two arrays, two maps, or two structs with the same names in one order. */
  static boolean haveSameParts(ColumnType one, ColumnType other) {
    return one.kind() == other.kind()
        && !one.parts().isEmpty()
        && (one.kind() != Kind.STRUCT || names(one).equals(names(other)));
  }

  static List<String> names(ColumnType struct) {
    return struct.parts().stream().map(Column::name).toList();
  }

  /** Calcite's rules for numbers, with Hive's largest decimal. */
  private static final class Numeric extends RelDataTypeSystemImpl {
    private static final RelDataTypeFactory FACTORY = new SqlTypeFactoryImpl(new Numeric());

    @Override
    public int getMaxPrecision(SqlTypeName name) {
      return name == SqlTypeName.DECIMAL ? MOST_DIGITS : super.getMaxPrecision(name);
    }

    @Override
    public int getMaxScale(SqlTypeName name) {
      return name == SqlTypeName.DECIMAL ? MOST_DIGITS : super.getMaxScale(name);
    }

    static ColumnType common(ColumnType one, ColumnType other) {
      RelDataType type = requireNonNull(FACTORY.leastRestrictive(List.of(of(one), of(other))));
      return switch (type.getSqlTypeName()) {
        case DECIMAL -> decimal(type.getPrecision(), type.getScale());
        case REAL -> FLOAT;
        default -> ColumnType.parse(type.getSqlTypeName().getName());
      };
    }

    private static RelDataType of(ColumnType type) {
      return switch (type.kind()) {
        case DECIMAL -> FACTORY.createSqlType(SqlTypeName.DECIMAL, type.size(), type.scale());
        case FLOAT -> FACTORY.createSqlType(SqlTypeName.REAL);
        case INT -> FACTORY.createSqlType(SqlTypeName.INTEGER);
        default -> FACTORY.createSqlType(SqlTypeName.valueOf(type.kind().name()));
      };
    }
  }
}
