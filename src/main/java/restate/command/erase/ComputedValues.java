package restate.command.erase;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.archive.erasure.RecordFinder;
import restate.expression.CompiledFormula;
import restate.expression.EvaluationException;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ErasedValues;
import restate.model.Formula;
import restate.model.MaskKey;
import restate.model.ReadSpec;
import restate.rows.step.RawValues;

/**
 * Works out what expressions make of erased values, such as a hash of an address, so that those
 * results can be recognized where they outlive their rows.
 */
record ComputedValues(Spellings request, Optional<MaskKey> maskKey) {
  /** Returns the values of each stored column that is computed from the request's column alone. */
  List<ErasedValues> under(List<ReadSpec> readSpecs, String salt) {
    SetMultimap<String, String> found = MultimapBuilder.treeKeys().hashSetValues().build();
    for (ReadSpec spec : readSpecs) {
      List<Column> dependent =
          spec.columns().stream()
              .filter(column -> spec.mapping().lineageOf(column.name()).contains(request.column()))
              .toList();
      for (String value : dependent.size() > 1 ? request.values() : List.<String>of()) {
        compute(spec, dependent, value)
            .forEach(
                (column, result) -> {
                  if (spec.mapping().isStored(column) && !column.equals(request.column())) {
                    found.put(column, RawValues.text(RawValues.ofTyped(result)));
                  }
                });
      }
    }
    return found.keySet().stream()
        .map(column -> ErasedValues.of(column, salt, found.get(column)))
        .toList();
  }

  private Map<String, Object> compute(ReadSpec spec, List<Column> columns, String text) {
    Map<String, Object> row = new HashMap<>();
    for (Column column : columns) {
      Object value =
          column.name().equals(request.column())
              ? parse(text, column.type())
              : evaluate(spec.mapping().formulaOf(column.name()).orElseThrow(), row);
      if (value != null && spec.shaping().masked().contains(column.name())) {
        value =
            MaskKey.require(maskKey, spec.shaping().maskKey())
                .mask(value.toString().getBytes(UTF_8));
      }
      if (value != null) {
        row.put(column.name(), value);
      }
    }
    return row;
  }

  private static @Nullable Object parse(String text, ColumnType type) {
    Optional<String> spelled = RecordFinder.spelling(text, type);
    return switch (type.kind()) {
      case STRING, VARCHAR, CHAR -> spelled.orElse(null);
      case TINYINT, SMALLINT, INT, BIGINT -> spelled.map(Longs::tryParse).orElse(null);
      case DECIMAL -> spelled.map(BigDecimal::new).orElse(null);
      default -> null;
    };
  }

  /** Returns null if the formula needs another column too, or fails. */
  private static @Nullable Object evaluate(Formula formula, Map<String, Object> row) {
    List<String> inputs = formula.inputs().stream().map(Column::name).toList();
    if (!row.keySet().containsAll(inputs)) {
      return null;
    }
    CompiledFormula compiled = CompiledFormula.of(formula);
    @Nullable Object[] arguments = compiled.newArguments();
    for (int at = 0; at < inputs.size(); at++) {
      compiled.put(arguments, at, row.get(inputs.get(at)));
    }
    try {
      return compiled.evaluate(arguments);
    } catch (EvaluationException noRowHasIt) {
      return null;
    }
  }
}
