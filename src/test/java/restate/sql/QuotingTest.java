package restate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import restate.model.EventHour;
import restate.model.Partition;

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

  @Test
  void onlyZeroPaddedKeysAreAnEventHour() {
    assertThat(Partition.parse("y=2017/m=01/d=11/h=05/p=a%2Fb").period()).isEqualTo("a/b");
    assertThat(Partition.parse("y=2017/m=01/d=11/h=05/p=1").hour())
        .contains(new EventHour("2017011105"));
    assertThat(Partition.parse("y=2017/m=1/d=1/h=05/p=1").hour()).isEmpty();
  }
}
