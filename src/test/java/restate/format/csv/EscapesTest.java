package restate.format.csv;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.testing.CheckRunner;

class EscapesTest {
  private CheckRunner checker;

  @BeforeEach
  void configure(@TempDir Path folder) {
    checker =
        new CheckRunner(folder, "p: string, q: string")
            .source("escapes: backslash, max-rejects: 1");
  }

  @Test
  void sparkEscapesOnlyInsideQuotes() {
    assertThat(checker.rows("$T,\"27\\\"\",C:\\temp\\\n$T,\"a\\\\\",\"x\ny\"\n"))
        .containsExactly("[$T,`27\\\"`,`C:\\\\temp\\\\`]", "[$T,`a\\\\`,`x\\ny`]");
  }

  @Test
  void postgresEscapesAnywhereAndKeepsQuotes() {
    assertThat(checker.rows("$T\t\"a\"\t\\N\n$T\t\\\\N\tx\\ty\\r\\n\n\\.\n"))
        .containsExactly("[$T,`\\\"a\\\"`,null]", "[$T,`\\\\N`,`x\\ty\\r\\n`]");
    assertThat(checker.report().get("rejected").asInt()).isZero();
  }

  @Test
  void mysqlEscapesTheDelimiterAndTheLineBreakThemselves() {
    assertThat(checker.rows("$T\ta\\\tb\\\nc\t\\01\n"))
        .containsExactly("[$T,`a\\tb\\nc`,`\\u00001`]");
    assertThat(checker.rows("$T,a\\,b,\\N\n")).containsExactly("[$T,`a,b`,null]");
    assertThat(checker.rows("\"$T\",\"a\\\nb\",\\N\n")).containsExactly("[$T,`a\\nb`,null]");
  }

  @Test
  void strayQuoteCostsOnlyItsLine() {
    assertThat(
            checker
                .source("escapes: backslash, quotes: true, max-rejects: 1")
                .rows("$T,\"a,b\n$T,c,d\n$T,\"e\",f\n"))
        .containsExactly("[$T,`c`,`d`]", "[$T,`e`,`f`]");
  }

  @Test
  void whatDoesNotFitTheSettingNamesIt() {
    checker
        .source("escapes: backslash, quotes: false")
        .check("$T\tC:\\Users\tb\n")
        .exits(3)
        .says("no known escape");
    checker.source("").check("$T,\"say \\\"hi\\\" now\",b\n").exits(3).says("source.escapes");
  }
}
