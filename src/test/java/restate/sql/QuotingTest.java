package restate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class QuotingTest {
  @Test
  void textCannotLeaveItsLiteralOrBeSubstituted() {
    assertThat(Quoting.literal("it's \\ ${x}\n")).isEqualTo("'it\\'s \\\\ \\u0024{x}\\u000a'");
    assertThat(Quoting.name("a`b")).isEqualTo("`a``b`");
  }

  @Test
  void valueThatLooksLikeAHoleStaysAsItIs() {
    assertThat(
            Template.named("table/set-properties")
                .with("table", "{{properties}}")
                .with("properties", "'a' = '$1'")
                .render())
        .isEqualTo("ALTER TABLE {{properties}} SET TBLPROPERTIES ('a' = '$1')");
  }
}
