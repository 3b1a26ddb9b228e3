package restate.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.DateOrder;
import restate.model.Dialect;
import restate.model.FieldMapping;
import restate.model.Grain;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.Shaping;
import restate.model.StorageLimits;
import restate.rows.ReadResult;
import restate.rows.RowReader;
import restate.testing.TestFiles;
import restate.testing.TestLocations;

class RecordedDialectTest {
  private static final List<Column> COLUMNS =
      List.of(
          new Column("event_time", ColumnType.parse("timestamp")),
          new Column("name", ColumnType.STRING),
          new Column("amount", ColumnType.parse("double")));

  @TempDir Path folder;
  private final List<String> rows = new ArrayList<>();

  @Test
  void whatWasDetectedIsRecordedAndGivesTheSameRows() {
    byte[] bytes =
        "Title\r\nname;amount;event_time\r\n\"a;b\";1,234;4/5/2014\r\nc;2,5;13/5/2014\r\n"
            .getBytes(StandardCharsets.UTF_16);

    Dialect found = read(bytes, ReadHints.NONE).dialect();

    assertThat(found)
        .isEqualTo(
            new Dialect(
                "delimited",
                "UTF-16BE",
                '\n',
                new Dialect.Delimiting(';', false, 2, 3, 3, true),
                DateOrder.DAY_FIRST,
                ','));
    List<String> first = List.copyOf(rows);
    assertThat(first)
        .containsExactly("[2014-05-04T00:00:00Z, a;b, 1.234]", "[2014-05-13T00:00:00Z, c, 2.5]");
    assertThat(read(bytes, ReadHints.replay(found, Optional.empty())).dialect()).isEqualTo(found);
    assertThat(rows).isEqualTo(first);
  }

  @Test
  void fileThatANewerReleaseReadInAnotherFormatIsNotGuessedAt() {
    ReadHints hints = ReadHints.replay(Dialect.of("xml", null), Optional.empty());
    byte[] bytes = "2014-05-04,a,1\n".getBytes(StandardCharsets.UTF_8);

    assertThatThrownBy(() -> read(bytes, hints))
        .hasMessage("A newer restate has loaded files in the format \"xml\". Upgrade this one.");
  }

  @Test
  void newFileIsNoReplayThoughItsDialectIsKnown() {
    Optional<Dialect> dialect = Optional.of(Dialect.of("jsonl", null));
    InputFile file = new InputFile("a", TestLocations.of(folder), 0, ReadHints.NONE, at -> {});

    assertThat(file.knownAs(dialect).hints().isReplay()).isFalse();
    assertThat(file.knownAs(dialect).hints().isDetected()).isTrue();
    assertThat(ReadHints.replay(dialect.get(), Optional.empty()).isReplay()).isTrue();
  }

  /** Detection would take each part of this file otherwise, or refuse it. */
  @Test
  void recordTakesThePlaceOfDetection() {
    Dialect recorded =
        new Dialect(
            "delimited",
            "windows-1250",
            '\n',
            new Dialect.Delimiting('#', false, 0, 3, 3, true),
            DateOrder.MONTH_FIRST,
            ',');

    read(
        "4/5/2014#\"Łódź\"#1,234\n".getBytes(Charset.forName("windows-1250")),
        ReadHints.replay(recorded, Optional.empty()));

    assertThat(rows).containsExactly("[2014-04-05T00:00:00Z, Łódź, 1.234]");
  }

  @CanIgnoreReturnValue
  private ReadResult read(byte[] bytes, ReadHints hints) {
    rows.clear();
    return RowReader.read(
        InputFile.of(
            TestLocations.of(TestFiles.write(folder.resolve("file"), bytes)).stat().orElseThrow(),
            hints),
        new ReadSpec(
            COLUMNS,
            List.of(),
            "event_time",
            ZoneOffset.UTC,
            ReadSettings.DETECTED,
            FieldMapping.NONE,
            Shaping.NONE),
        new RowShape(COLUMNS, "event_time", Grain.HOUR, StorageLimits.of(null)),
        new RowSink() {
          @Override
          public void rows(RowBatch batch) {
            batch.forEach(row -> rows.add(Arrays.toString(row.values())));
          }

          @Override
          public void reject(Reject reject) {
            rows.add(reject.toString());
          }
        });
  }
}
