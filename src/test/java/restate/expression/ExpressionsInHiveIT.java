package restate.expression;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import org.apache.hive.jdbc.HiveConnection;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import restate.testing.SharedHive;

/** Asks a real Hive for the results that {@link ExpressionTest} holds restate to. */
class ExpressionsInHiveIT {
  private static final int PER_STATEMENT = 150;

  @Test
  void hiveGivesTheSameResultsExceptWhereOthersAreListed() throws SQLException {
    List<PinnedResult> all =
        PinnedResult.all().stream()
            .filter(pinned -> !pinned.inHive().equals(PinnedResult.NOT_IN_HIVE))
            .toList();
    SoftAssertions softly = new SoftAssertions();
    try (Connection hive = new HiveConnection(SharedHive.url(), new Properties());
        Statement statement = hive.createStatement()) {
      statement.execute("SET hive.cbo.enable=false");
      statement.execute("SET hive.strict.timestamp.conversion=false");
      for (List<PinnedResult> some : Lists.partition(all, PER_STATEMENT)) {
        try (ResultSet row = statement.executeQuery(select(some))) {
          row.next();
          for (int at = 0; at < some.size(); at++) {
            // Hive alone spells a boolean in capitals.
            String result = SampleRow.spell(row.getString(at + 1));
            softly
                .assertThat(result.replace("'TRUE'", "'true'").replace("'FALSE'", "'false'"))
                .as(some.get(at).sql())
                .isEqualTo(some.get(at).inHive());
          }
        }
      }
    }
    softly.assertAll();
  }

  private static String select(List<PinnedResult> expressions) {
    return expressions.stream()
        .map(pinned -> "cast((" + pinned.sql() + ") AS string)")
        .collect(joining(", ", "SELECT ", " FROM (" + SampleRow.asHiveQuery() + ") sample"));
  }
}
