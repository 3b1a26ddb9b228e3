package restate.format.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.TestPipeline;

/** Masks and ignored fields among the fields around the records. */
class EnvelopePrivacyIT {
  private static final String EVENT = "{'event_time':'2017-01-11T21:00:00Z'}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "c: string | ignore-fields: [envelope.c.ip]",
        "all: {type: string, from: envelope.c} | ignore-fields: [c.ip]",
        "all: {type: string, from: $rest} | ignore-fields: [envelope.c.ip]",
        "c: string, ip: {type: string, from: envelope.c.ip, mask: hmac} | max-rejects: 0",
        "envelope_c: string, ip: {type: string, from: c.ip, mask: hmac} | max-rejects: 0"
      })
  void fieldThatIsHiddenUnderOneNameIsHiddenUnderTheOther(String keys) {
    String[] parts = keys.split(" \\| ", 2);
    TestPipeline pipeline = TestPipeline.inMemory().with("RESTATE_MASK_KEY", "k".repeat(32));
    pipeline.configure(
        "columns: {event_time: timestamp, "
            + parts[0]
            + "}\nsource: {records: r, "
            + parts[1]
            + "}");
    String envelopes =
        "{'c':{'ip':'secret','os':'ios'},'r':[E]}{'c':'{\\'ip\\':\\'secret\\'}','r':[E]}";
    Path file = pipeline.land("2017011121.json", envelopes.replace("E", EVENT).replace('\'', '"'));

    assertThat(pipeline.ok("check", "--rows", file.toString()).out())
        .contains("ios")
        .doesNotContain("secret");
  }
}
