package restate.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.format.ReadHints;
import restate.model.ReadSpec;
import restate.testing.CheckRunner;
import restate.testing.ReadTranscript;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;

/** Records at {@code source.records}, and the fields around them. */
class EnvelopeTest {
  private static final String NESTED = "records: 'a[].b[].c'";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"#\n#\n", "##", "[#,#]"})
  void recordsGetTheFieldsBeforeAndAfterEachArray(String layout) {
    String envelope =
        "{'x':1,'a':[{'b':[{'c':[E,E],'z':3},{'z':4,'c':[E]}],'y':2},{'b':[{'c':[E]}]}]}";
    List<String> rows = List.of("[$T,1,2,3]", "[$T,1,2,3]", "[$T,1,2,4]", "[$T,1,null,null]");

    List<String> found =
        runner("x: int, y: int, z: int", NESTED).rows(json(layout.replace("#", envelope)));

    assertThat(found.subList(0, 4)).isEqualTo(rows).isEqualTo(found.subList(4, found.size()));
  }

  @Test
  void innerFieldWinsAndFullNamesReachTheOthers() {
    CheckRunner checker =
        runner("n_o: int, envelope_no: int, outer: {type: int, from: a.no}", "records: 'a[].b'");

    assertThat(
            checker.rows(
                json("{'no':1,'a':[{'no':2,'b':[E,{'event_time':'$T','N-O':3}]},{'b':[E]}]}")))
        .containsExactly("[$T,2,1,2]", "[$T,3,1,2]", "[$T,1,1,null]");
  }

  @Test
  void fieldThatNothingReadsNeedsNoColumn() {
    CheckRunner checker = runner("os: {type: string, from: device.os}", "records: r");

    assertThat(checker.rows(json("{'device':{'os':'x','ip':1},'k':1,'k':2,'r':[E]}")))
        .containsExactly("[$T,`x`]");
    checker
        .check(json("{'r':[{'event_time':'$T','k':1}]}"))
        .exits(3)
        .says("no column for the field");
  }

  @Test
  void restTakesNoIgnoredFieldAndNoOtherEvents() {
    CheckRunner checker =
        runner(
            "rest: {type: string, from: $rest}",
            "records: r, ignore-fields: [device.ip, envelope.key]");

    assertThat(checker.rows(json("{'device':{'os':1,'ip':2},'key':3,'r':[E],'s':[E],'tags':[4]}")))
        .containsExactly("[$T,`{'device':{'os':1},'tags':[4]}`]".replace("'", "\\\""));
  }

  @Test
  void ignoredFullNameKeepsAFieldFromAColumnAndAPartFromAList() {
    CheckRunner checker =
        runner("n: int, c: string", "records: r, ignore-fields: [envelope.n, envelope.c.ip]");

    assertThat(checker.rows(json("{'n':1,'c':[{'ip':2},3],'r':[E,{'event_time':'$T','n':4}]}")))
        .containsExactly("[$T,null,`[{},3]`]", "[$T,4,`[{},3]`]");
  }

  @Test
  void dropRuleSeesTheEnvelope() {
    CheckRunner checker = runner("n: int", "records: r, drop: [{field: app.test, equals: true}]");

    assertThat(checker.rows(json("{'r':[E,E],'app':{'test':true}}{'r':[E],'app':{'v':1}}")))
        .hasSize(1);
    assertThat(checker.report().get("dropped").asInt()).isEqualTo(2);
  }

  @Test
  void controlMessageOfCloudWatchIsDropped() {
    CheckRunner checker = runner("n: int", "records: logEvents");
    String control = json("{'messageType':'CONTROL_MESSAGE','logEvents':[E]}");
    String data = control.replace("CONTROL", "DATA");

    assertThat(checker.rows(SampleFiles.compressed("gzip", control, data, data))).hasSize(2);
    assertThat(checker.report().get("dropped").asInt()).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{'a':[]}",
        "{'a':null,'x':1}",
        "{'a':[{'y':[1]},{'b':[{'s':{'t':[{}]}},{'c':[]}]}]}"
      })
  void envelopeMayBeEmpty(String empty) {
    assertThat(runner("x: int", NESTED).rows(json(empty + "{'a':[{'b':[{'c':[E]}]}],'x':5}")))
        .containsExactly("[$T,5]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "E",
        "7",
        "{'a':'text'}",
        "{'a':[7]}",
        "{'a':[{'b':[{'d':[E]}]}]}",
        "{'a':[{'b':{'c':E}}]}"
      })
  void whatMayHoldEventsOffThePathIsAReject(String stray) {
    CheckRunner checker = runner("x: int", NESTED + ", max-rejects: 1");

    assertThat(checker.rows(json(stray + " {'a':[{'b':[{'c':[E],'x':5}]}]}")))
        .containsExactly("[$T,5]");
    assertThat(checker.report().at("/rejects").findValuesAsText("line")).containsExactly("1");
  }

  @Test
  void brokenEnvelopeRefusesTheFile() {
    runner("x: int", "records: r, max-rejects: 100%")
        .check(json("{'r':[E]}\n{'r':[E,\n{'r':[E]}\n"))
        .exits(3)
        .says("truncated or broken on line");
  }

  @Test
  void onlyFieldsThatAreReadHaveALimit() {
    String envelope = json("{'r':[E],'x':'" + "x".repeat(5 << 20) + "'}");

    assertThat(runner("y: string", "records: r").rows(envelope)).hasSize(1);
    runner("x: string", "records: r").check(envelope).exits(3).says("limit of 4 MiB");
  }

  @Test
  void configurationThatHasLoadedWithoutTheFieldsGoesOnWithoutThem() {
    UnaryOperator<ReadSpec> stored = spec -> spec.withSettings(spec.read().withoutEnvelopeFields());
    UnaryOperator<ReadSpec> other = spec -> spec.withSettings(spec.read().withoutHeader());

    assertThat(read(stored)).doesNotContain("around");
    assertThat(read(spec -> spec.continuing(List.of(stored.apply(spec))))).doesNotContain("around");
    assertThat(read(spec -> spec.continuing(List.of(other.apply(stored.apply(spec))))))
        .contains("around");
  }

  private String read(UnaryOperator<ReadSpec> change) {
    Path file =
        TestFiles.write(folder.resolve("file"), json("{'x':'around','r':[E]}").getBytes(UTF_8));
    String yaml = "columns: {event_time: timestamp, x: string}\nsource: {records: r}";
    return ReadTranscript.ofBothPaths(file, "file", yaml, ReadHints.NONE, change).values().get(0);
  }

  private CheckRunner runner(String columns, String source) {
    return new CheckRunner(folder, columns).source(source);
  }

  /** A lone E stands for an event. */
  private static String json(String text) {
    return text.replaceAll("\\bE\\b", "{'event_time':'\\$T'}")
        .replace("$T", CheckRunner.TIME)
        .replace('\'', '"');
  }
}
