package restate.expression;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import com.google.common.base.Splitter;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.calcite.runtime.SqlFunctions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.model.Column;
import restate.model.ColumnType;

class ExpressionTest {
  /** The ledger has only an expression's text, so a changed result would change old rows. */
  @Test
  void splitPartGivesWhatCalciteGives() {
    for (String text : List.of("", "a", ",", "a,b", ",a,,b,", ",,,", "a,,,b")) {
      for (String mark : List.of("", ",", ",,", "a")) {
        for (int number = -6; number <= 6; number++) {
          assertThat(TextFunctions.splitPart(text, mark, number))
              .as("%s at %s, part %d", text, mark, number)
              .isEqualTo(SqlFunctions.splitPart(text, mark, number));
        }
      }
    }
  }

  @Test
  void resultsAreThePinnedOnes() {
    assertSoftly(
        softly ->
            PinnedResult.all()
                .forEach(
                    pinned ->
                        softly
                            .assertThat(SampleRow.outcome(pinned.sql()))
                            .as(pinned.sql())
                            .isEqualTo(pinned.result())));
  }

  @Test
  void usesAreTheInputsThatItNames() {
    assertThat(SampleRow.compile("if(I > 2, price, i)", "string").uses()).containsExactly(0, 2);
  }

  @Test
  void resultHasTheClassOfItsColumnsValues() throws EvaluationException {
    assertThat(SampleRow.evaluate("price * 100", "int")).isEqualTo(15310L);
    assertThat(SampleRow.evaluate("15310 / 100", "decimal(12,2)"))
        .isEqualTo(new BigDecimal("153.10"));
    assertThat(SampleRow.evaluate("price / 7", "double")).isEqualTo(153.1 / 7);
    assertThat(SampleRow.evaluate("single", "float")).isEqualTo(1.1f);
    assertThat(SampleRow.evaluate("digits", "tinyint")).isEqualTo(42L);
    assertThat(SampleRow.evaluate("'ab  '", "char(2)")).isEqualTo("ab");
    assertThat(SampleRow.evaluate("d", "timestamp"))
        .isEqualTo(Instant.parse("2017-01-31T00:00:00Z"));
    assertThat(SampleRow.evaluate("split('1,2', ',')", "array<int>")).isEqualTo(List.of(1L, 2L));
    assertThat(SampleRow.evaluate("named_struct('A', digits)", "struct<a:int>"))
        .isEqualTo(Map.of("a", 42L));
    assertThat(SampleRow.evaluate("NULL", "map<string,int>")).isNull();
  }

  @Test
  void timeWithALocalZoneMayComeAsItsText() throws EvaluationException {
    ColumnType zoned = ColumnType.parse("timestamp with local time zone");

    assertThat(
            Expression.compile("z + INTERVAL 1 HOUR", List.of(new Column("z", zoned)), zoned)
                .evaluate(new Object[] {"2017-01-11 21:01:43.5 UTC"}))
        .isEqualTo(Instant.parse("2017-01-11T22:01:43.5Z"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      textBlock =
          """
          price;                     bigint;         more digits than a bigint keeps
          price / 7;                 decimal(38,20); more digits than a decimal(38,20) keeps
          i / 2;                     int;            more digits than an int keeps
          price;                     decimal(4,2);   out of range for a decimal(4,2)
          i * 100;                   tinyint;        out of range for a tinyint
          big;                       double;         more digits than a double keeps
          (big - 1000) / 2;          bigint;         too large to give the digits
          ratio * 1e39;              float;          out of range for a float
          s;                         varchar(10);    too long for a varchar(10)
          s;                         int;            not a number
          t;                         date;           cannot keep a time of day
          s;                         timestamp;      not a time
          array(price);              array<int>;     more digits than an int keeps
          map(digits, 1, '042', 2);  map<int,int>;   two keys of a map become the same
          map(no_text, 1);           map<string,int>; key is null
          s || '\\uD83D';            string;         half of a character
          unhex(s);                  binary;         argument is not valid
          regexp_replace(s, 'H', '$' || i); string;  argument is not valid
          """)
  void rowFailsWithoutShowingItsValues(String sql, String type, String reason) {
    assertThatThrownBy(() -> SampleRow.evaluate(sql, type))
        .isInstanceOf(EvaluationException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContainingAny("Hello", "153", "42", "2017-01-11 21:01:43.1")
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          ~ ~ #                                  the expression is empty
          i + #                                  not valid near "+"
          i s #                                  not valid near "s"
          i; DROP TABLE t #                      not valid near ";"
          'open #                                a ' is not closed
          'it''s' #                              write a quote inside a string as
          2x #                                   "2x" is not a number
          nothing + 1 #                          "nothing" is not a column that it can use: i, big
          device.make #                          has no field "make"
          attrs.k #                              write ['key'] for a map
          upper(s, s) #                          in upper(), it has too many arguments
          substr(s) #                            in substr(), it has too few arguments
          t + 1 #                                in +, a timestamp is given where a number is needed
          if(i, 1, 2) #                          an int is given where a boolean is needed; use CAST
          tags #                                 an array<string> is given where a string is needed
          tags = tags #                          cannot be compared
          coalesce(i, t) #                       an int does not go with a timestamp
          i > 'many' #                           in >, a value is not a number
          1 / 0 #                                divided by zero
          cast(i AS text) #                      it cannot cast to "text": the types are
          s || i + 1 #                           use parentheses to say whether + or || comes first
          i & 1 | 2 #                            use parentheses
          INTERVAL 1 DAY #                       an interval can only be added
          t + INTERVAL '1 2' DAY TO HOUR #       not valid near
          s RLIKE '(' #                          the regular expression is not valid (Unclosed group)
          s RLIKE digits #                       the regular expression must be a constant
          regexp_extract(s, 'a') #               has no group 1
          get_json_object(json, '$..a') #        a JSON path is not of the form
          parse_url(url, 'host') #               the parts are HOST
          from_utc_timestamp(t, 'Paris') #       a time zone is not known
          date_format(t, 'YYYY-MM-dd') #         depend on the locale
          unix_timestamp(s, 'yyyy-MM-dd hh') #   an a with h
          (SELECT max(i) FROM other) #           a subquery is not allowed
          i IN (SELECT 1) #                      a subquery is not allowed
          sum(i) #                               sum() is not allowed: an expression sees one row
          count(*) #                             an expression sees one row
          lag(i) OVER (ORDER BY t) #             a window is not allowed
          current_timestamp #                    depends on the clock
          current_date() #                       depends on the clock
          unix_timestamp() #                     depends on the clock
          rand(1) #                              depends on the clock, on chance
          uuid() #                               depends on the clock, on chance
          reflect('java.lang.Math', 'max', 1, 2) # there is no function "reflect"
          java_method('java.lang.Math', 'random') # there is no function "java_method"
          xpath_string(s, '/a') #                there is no function "xpath_string"
          in_file(s, 'list.txt') #               there is no function "in_file"
          """)
  void invalidExpressionIsRefusedWithItsReason(String sql, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SampleRow.compile(sql, "string"))
        .withMessageContaining(reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "space(i * 100000000)",
        "rpad(s, 2000000000 + i, 'x')",
        "concat(space(999999 + 0 * i), space(999999))",
        "replace(space(9999 + i), ' ', space(9999))",
        "regexp_replace(space(9999 + i), '', space(9999))",
        "regexp_replace(space(99999 + i), '.+', repeat('$0', 99999))",
        "size(regexp_extract_all(space(9999 + i), '(?=(.*))'))",
        "array_join(split(space(99999 + i), ''), space(99999))",
        "hex(hex(space(400000 + i)))"
      })
  void valueCannotGrowWithoutLimit(String sql) {
    assertThatThrownBy(() -> SampleRow.evaluate(sql, "string"))
        .isInstanceOf(EvaluationException.class)
        .hasMessageMatching(
            "a value grows past the limit of 1,000,000 characters|.* too many steps");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s RLIKE '(.*a){20}b'",
        "try(regexp_extract(%s, '(.*a){20}b'))",
        "regexp_replace(%s, '(.*a){20}b', '')",
        "split(%s, '(.*a){20}b')[0]",
        "str_to_map(%s, '(.*a){20}b')['a']",
        "repeat(%s, 9999) RLIKE '^(a|bc)*$'"
      })
  void patternIsGivenUpOn(String sql) {
    String applied = sql.replace("%s", "repeat('a', i * 9)");

    assertThat(
            catchThrowableOfType(
                EvaluationException.class, () -> SampleRow.evaluate(applied, "string")))
        .matches(EvaluationException::isCostly);
  }

  @Test
  void likeDoesNotBacktrackOverItsWildcards() throws EvaluationException {
    assertThat(SampleRow.evaluate("repeat('a', i * 999) LIKE '%a%a%a%a%a%b'", "boolean"))
        .isEqualTo(false);
  }

  @Test
  void largeExpressionWorksOrIsRefused() {
    String choices =
        IntStream.range(0, 500).mapToObj(n -> "WHEN " + n + " THEN " + -n).collect(joining(" "));
    assertThat(SampleRow.outcome("CASE i " + choices + " END")).isEqualTo("'-7'");
    assertThat(SampleRow.outcome("abs(".repeat(50) + "i" + ")".repeat(50))).isEqualTo("'7'");
    assertThat(SampleRow.compile("i IN (" + "1,".repeat(5_000) + "7)", "boolean").uses())
        .containsExactly(0);

    Map.of(
            "(".repeat(51) + "i" + ")".repeat(51), "nests at most 50 deep",
            "nullif(".repeat(45) + "i" + ", 0)".repeat(45), "too many operators",
            "i" + "+i".repeat(3_000), "too many operators",
            "- ".repeat(3_000) + "i", "too many operators",
            "CASE ".repeat(30) + "i" + " WHEN 1 THEN 1 WHEN 2 THEN 2 END".repeat(30),
                "too many operators",
            "'" + "a".repeat(20_000) + "'", "at most 20,000 characters")
        .forEach(
            (sql, reason) ->
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> SampleRow.compile(sql, "string"))
                    .withMessageContaining(reason));
  }

  /** Swaps words between the pinned expressions, which gives functions every wrong argument. */
  @Test
  void anyExpressionIsRefusedOrGivesAResultOrFails() {
    Splitter words = Splitter.onPattern("(?<=[(, ])|(?=[), ])");
    List<List<String>> all =
        PinnedResult.all().stream().map(one -> words.splitToList(one.sql())).toList();
    Random random = new Random(1);
    int evaluated = 0;
    for (int round = 0; round < 1_500; round++) {
      String[] changed = all.get(random.nextInt(all.size())).toArray(String[]::new);
      List<String> other = all.get(random.nextInt(all.size()));
      changed[random.nextInt(changed.length)] = other.get(random.nextInt(other.size()));
      String sql = String.join("", changed);
      Throwable thrown = catchThrowable(() -> SampleRow.outcome(sql));
      if (thrown == null) {
        evaluated++;
      } else {
        assertThat(thrown).as(sql).isExactlyInstanceOf(IllegalArgumentException.class);
      }
    }
    assertThat(evaluated).isGreaterThan(150);
  }
}
