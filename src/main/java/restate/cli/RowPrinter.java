package restate.cli;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.sql.ResultSink;

/** Prints rows as they come: a JSON array of objects, or tab-separated lines under a header. */
final class RowPrinter implements ResultSink {
  private final Output output;
  private List<String> labels = List.of();

  RowPrinter(Output output) {
    this.output = output;
  }

  @Override
  public void columns(List<ResultColumn> columns) {
    labels = columns.stream().map(ResultColumn::label).toList();
    if (!output.isJson()) {
      output.line(labels.stream().map(Wording::printable).collect(joining("\t")));
    }
  }

  @Override
  public void row(List<@Nullable Object> values) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < values.size(); i++) {
      row.put(labels.get(i), values.get(i));
    }
    output.element(row, () -> values.stream().map(RowPrinter::text).collect(joining("\t")));
  }

  private static String text(@Nullable Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    return value == null ? "NULL" : Wording.printable(value.toString());
  }
}
