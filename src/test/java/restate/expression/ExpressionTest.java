package restate.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import restate.model.Column;
import restate.model.ColumnType;

class ExpressionTest {
  private static final List<Column> ORDER =
      List.of(column("v", "int"), column("country", "string"), column("amount", "decimal(12,2)"));

  @Test
  void readsOnlyTheInputsThatItNames() throws EvaluationException {
    Expression cents =
        Expression.compile(
            "CASE WHEN V >= 2 THEN amount * 100 ELSE amount END",
            ORDER,
            ColumnType.parse("bigint"));

    assertThat(cents.uses()).containsExactly(0, 2);
    assertThat(cents.evaluate(new Object[] {2L, null, new BigDecimal("153.00")})).isEqualTo(15300L);
    assertThatThrownBy(() -> cents.evaluate(new Object[] {1L, null, new BigDecimal("153.10")}))
        .isInstanceOf(EvaluationException.class)
        .hasMessage("a number has more digits than a bigint keeps; use round() or CAST");
  }

  private static Column column(String name, String type) {
    return new Column(name, ColumnType.parse(type));
  }
}
