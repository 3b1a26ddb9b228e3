package restate.archive.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.model.ErasedValues;
import restate.model.MaskKey;

/** Which rows, rejects and dropped records an erasure takes, and which it leaves. */
class RecordFinderTest {
  private static final String TIME = "2017-01-11T21:01:43Z";

  @TempDir Path folder;

  @Test
  void rejectsAndDroppedRecordsGoIfTheyHaveTheValue() {
    String kept =
        "{\"note\":\"forget-me-not\",\"n\":\"x\"}\n{\"note\":\"b\",\"other\":\"forget-me\",\"event_time\":\""
            + TIME
            + "\"}\n{broken \u00ff\n";
    String gone =
        "{\"note\":\"forget-me\",\"test\":true}\n{\"note\":\"forget\\u002dme\",\n{\"other\":\"forget-me\"}\n\u00ff forget-me\n";
    OneFileArchive site =
        new OneFileArchive(
            folder,
            "columns: {note: {type: string, mask: hmac}, event_time: timestamp}\nsource: {extra-columns: ignore, drop: {field: test, equals: true}}",
            "mixed",
            (kept + gone).getBytes(StandardCharsets.ISO_8859_1));
    site.erase("note", "forget-me", new MaskKey("key").mask("forget-me".getBytes(UTF_8)));
    assertThat(site.input.copy().location().read())
        .isEqualTo(kept.getBytes(StandardCharsets.ISO_8859_1));
  }

  @Test
  void numberMatchesInAnySpellingButNotInAnotherFieldOfAReject() {
    OneFileArchive site =
        new OneFileArchive(
            folder,
            "columns: {id: bigint, event_time: timestamp, n: int}",
            "ids",
            ("007\t" + TIME + "\t1\n17\t" + TIME + "\t7\n+7\tsoon\t1\n8\tsoon\t7\n7\n")
                .getBytes(UTF_8));
    site.erase("id", "7");
    assertThat(new String(site.input.copy().location().read(), UTF_8))
        .isEqualTo("\n17\t" + TIME + "\t7\n\n8\tsoon\t7\n\n");
  }

  @Test
  void valueErasedBeforeItsColumnWasMaskedStaysOut() {
    OneFileArchive site =
        new OneFileArchive(
            folder,
            "columns: {note: {type: string, mask: hmac}, event_time: timestamp}",
            "masked",
            ("forget-me\t" + TIME + "\nother\t" + TIME + "\n").getBytes(UTF_8));
    site.erase("note", "forget-me");
    assertThat(new String(site.input.copy().location().read(), UTF_8))
        .isEqualTo("\nother\t" + TIME + "\n");
  }

  @Test
  void droppedRecordIsJudgedByItsColumn() {
    String kept = "777777\tping\t" + TIME + "\t120000\n\tping\t" + TIME + "\t43\n";
    OneFileArchive site =
        new OneFileArchive(
            folder,
            "columns: {id: bigint, kind: string, event_time: timestamp, ms: int}\nsource: {drop: {field: kind, equals: ping}}",
            "dropped",
            (kept + "120000\tping\t" + TIME + "\t1\n").getBytes(UTF_8));
    site.erase("id", "120000", "43");
    assertThat(new String(site.input.copy().location().read(), UTF_8)).isEqualTo(kept + "\n");
  }

  @Test
  void rejectWithAStrayQuoteGoesIfItWouldSwallowARow() {
    OneFileArchive site =
        new OneFileArchive(
            folder,
            "columns: {id: string, event_time: timestamp, note: string}\nsource: {delimiter: ','}",
            "stray.csv",
            ("id,event_time,note\nbob,\"2017-01-1\nerin,"
                    + TIME
                    + ",a\ncarl,"
                    + TIME
                    + ",screen 27\"\n")
                .getBytes(UTF_8));
    List<String> before = site.read(false);
    site.erase("id", "erin");
    assertThat(before).hasSize(3);
    assertThat(site.read(false)).containsExactly(before.get(2));
  }

  @Test
  void valueInAnyCaseIsFoundBeneathAMask() {
    OneFileArchive site =
        new OneFileArchive(
            folder,
            "columns: {note: {type: string, mask: hmac}, event_time: timestamp}",
            "masked",
            ("ANN@b.org\t" + TIME + "\nother\t" + TIME + "\n").getBytes(UTF_8));
    site.erase(ErasedValues.inAnyCase("note", "salt", List.of("Ann@b.org")).withMasks(true));
    assertThat(new String(site.input.copy().location().read(), UTF_8))
        .isEqualTo("\nother\t" + TIME + "\n");
  }
}
