package restate.expression;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import restate.testing.GeneratedPage;
import restate.testing.Javadoc;
import restate.testing.TestFiles;

/** Lists the names that the groups of {@link Functions} bind, each with a pinned result. */
class FunctionReferenceTest {
  private static final String INTRODUCTION =
      """
      # SQL functions

      A [computed column](../shaping.md#computed-columns) or a drop rule may call these functions, and no others.
      Their arguments are those of Hive 4, or those of Spark for a function that Hive lacks. The examples
      are evaluated on [one row](#the-row-of-the-examples), and their results are shown as text.
      The [operators](#operators), the [differences from Hive](#differences-from-hive) and the [limits](#limits) follow it.
      """;

  private static final List<Map.Entry<Class<?>, String>> GROUPS =
      List.of(
          Map.entry(Logic.class, "Choices"),
          Map.entry(NumberFunctions.class, "Numbers"),
          Map.entry(TextFunctions.class, "Text"),
          Map.entry(TimeFunctions.class, "Times"),
          Map.entry(PatternFunctions.class, "Regular expressions"),
          Map.entry(EncodingFunctions.class, "Hashes, encodings, JSON and URLs"),
          Map.entry(CollectionFunctions.class, "Arrays, maps and structs"));

  /** Operators and casts are bound by name too. */
  private static final Set<String> NOT_FUNCTIONS =
      Set.of(
          ("and or not in div like ilike rlike item"
                  + " boolean tinyint smallint int bigint float double string char binary date timestamp")
              .split(" "));

  private final List<PinnedResult> pinned = PinnedResult.all();

  @Test
  void pageIsUpToDate() {
    assertThat(find("(\\w+)::bind", Javadoc.source(Functions.class)))
        .containsExactlyElementsOf(
            GROUPS.stream().map(group -> group.getKey().getSimpleName()).toList());
    StringBuilder page = new StringBuilder(INTRODUCTION);
    for (Map.Entry<Class<?>, String> group : GROUPS) {
      page.append("\n## " + group.getValue() + "\n")
          .append(
              GeneratedPage.table(
                  List.of("Function", "Example", "Result"), names(group.getKey()).map(this::row)));
    }
    page.append("\n## The row of the examples\n")
        .append(
            GeneratedPage.table(
                List.of("Column", "Type", "Value"),
                SampleRow.columns().map(FunctionReferenceTest::asCode)));
    page.append("\n" + TestFiles.read(Path.of("src/test/resources/sql-rules.md")));

    GeneratedPage.check("sql-functions.md", page.toString());
  }

  private static Stream<String> names(Class<?> group) {
    String cases =
        find("(?s) bind\\(Call call\\) \\{(.*?)\n  }", Javadoc.source(group)).collect(joining());
    return find("\n {6}case ([^>]*)->", cases)
        .flatMap(labels -> find("\"(\\w+)\"", labels))
        .filter(name -> !NOT_FUNCTIONS.contains(name))
        .sorted();
  }

  /** Prefers an example that begins with the function, and that gives a value. */
  private List<String> row(String name) {
    Pattern call = Pattern.compile("\\b" + name + "\\(");
    PinnedResult example =
        pinned.stream()
            .filter(one -> call.matcher(one.sql()).find())
            .min(
                Comparator.comparing((PinnedResult one) -> !one.result().startsWith("'"))
                    .thenComparing(one -> !one.sql().startsWith(name + "(")))
            .orElseThrow(() -> new AssertionError("expressions.txt has no result of " + name));
    return asCode(List.of(name, example.sql(), example.result()));
  }

  private static List<String> asCode(List<String> cells) {
    return cells.stream().map(cell -> "`" + cell + "`").toList();
  }

  private static Stream<String> find(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(found -> found.group(1));
  }
}
