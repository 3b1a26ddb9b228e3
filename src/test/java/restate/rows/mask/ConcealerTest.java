package restate.rows.mask;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.config.TableSettings;
import restate.model.PrivacyRules;
import restate.model.ReadSpec;
import restate.testing.TestFiles;
import restate.testing.TestSettings;

class ConcealerTest {
  private static final String REST = "rest: {type: string, from: $rest}";

  @TempDir Path folder;

  @Test
  void oldSpecBecomesTodaysAndTodaysStaysAsItIs() {
    ReadSpec today = spec("mail: {type: string, mask: hmac}, " + REST, "password");

    assertThat(rules(today).conceal(spec("mail: string, " + REST, ""), null)).isEqualTo(today);
    assertThat(rules(today).conceal(today, "another key")).isEqualTo(today);
    assertThat(rules(today).shownColumns(today)).isEmpty();
  }

  @Test
  void fieldOfAMaskedColumnThatCameLaterIsIgnoredInOldFiles() {
    Concealer rules = rules(spec("who: string, ip: {type: string, from: who.ip, mask: hmac}", ""));
    ReadSpec old = spec("who: string", "");

    assertThat(rules.shownColumns(old)).containsExactly("who");
    assertThat(rules.conceal(old, null).mapping().ignored()).containsExactly("who.ip");
  }

  @Test
  void ruleIsKeptByAnotherSpellingAnEnclosingFieldOrAMask() {
    Concealer rules = rules(spec("id: string", "pass_word, context.ip, mail"));

    assertThat(
            rules.missingFrom(
                PrivacyRules.of(spec("mail: {type: string, mask: hmac}", "PassWord, context"))))
        .isEqualTo(PrivacyRules.NONE);
    assertThat(
            rules.missingFrom(PrivacyRules.of(spec("id: string", "context.ip.v4, mail"))).ignored())
        .containsExactly("pass_word", "context.ip");
  }

  @Test
  void maskThatReadsAnotherFieldLeavesItsFormerFieldUnhidden() {
    Concealer rules = rules(spec("mail: {type: string, mask: hmac}", ""));

    assertThat(
            rules
                .missingFrom(
                    PrivacyRules.of(spec("mail: {type: string, from: to, mask: hmac}", "")))
                .names())
        .containsExactly("the ignored field mail");
  }

  @Test
  void columnThatTookAFieldWhichIsNowIgnoredCannotBeConcealed() {
    Concealer rules = rules(spec("note: {type: string, from: text}", "secret"));

    assertThat(rules.columnOfHiddenField(spec("note: {type: string, from: secret}", "")))
        .contains("note");
  }

  @Test
  void rowsOfTheTableHaveAHiddenFieldInsideTheColumnThatTookIt() {
    ReadSpec today = spec("place: {type: string, from: context}, " + REST, "context.ip");
    Concealer rows = rules(today).forRows(today.columns(), List.of(today.mapping()));

    assertThat(rows.rules().ignored()).containsExactly("place.ip", "rest.context.ip");
    assertThat(rows.hasIgnoredField("place", "{\"IP\": 1}")).isTrue();
    assertThat(rows.hasIgnoredField("place", "{\"note\": \"ip\"}")).isFalse();
  }

  private static Concealer rules(ReadSpec readSpec) {
    return new Concealer(PrivacyRules.of(readSpec));
  }

  private ReadSpec spec(String columns, String ignored) {
    TestFiles.write(
        folder.resolve("restate.yaml"),
        "table: events\ncolumns: {event_time: timestamp, "
            + columns
            + "}\nsource: {ignore-fields: ["
            + ignored
            + "]}");
    TableSettings settings = TestSettings.read(folder).table();
    return settings.readSpec(settings.columns());
  }
}
