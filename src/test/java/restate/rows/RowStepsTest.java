package restate.rows;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.format.FilePart;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.FieldMapping;
import restate.model.Grain;
import restate.model.PackedRows;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.Shaping;
import restate.model.StorageLimits;
import restate.rows.step.BadValueException;
import restate.rows.step.MutableRow;
import restate.rows.step.RowStep;
import restate.rows.step.Slots;
import restate.testing.TestLocations;

/** A new kind of step needs nothing but its place in the list to work in both readers. */
class RowStepsTest {
  private static final int AMOUNT = 1;
  private static final int CENTS = 2;
  private static final ReadSpec SPEC =
      new ReadSpec(
          List.of(
              new Column("t", ColumnType.parse("timestamp")),
              new Column("amount", ColumnType.parse("decimal(12,2)")),
              new Column("cents", ColumnType.parse("smallint"))),
          List.of(),
          "t",
          ZoneOffset.UTC,
          ReadSettings.of("jsonl", "UTF-8", '.'),
          FieldMapping.NONE,
          Shaping.NONE);

  @TempDir Path folder;

  /** Computes a column from another, and leaves out the rows where it would be negative. */
  private record Cents(int slot) implements RowStep {
    @Override
    public void apply(MutableRow row) throws BadValueException {
      BigDecimal amount = (BigDecimal) row.typed(AMOUNT, SPEC.columns().get(AMOUNT).type());
      if (amount != null && amount.signum() < 0) {
        row.drop();
      } else {
        row.set(slot, amount == null ? null : amount.movePointRight(2).toPlainString());
      }
    }

    @Override
    public boolean readsTypedValues() {
      return true;
    }
  }

  @Test
  void computedColumnAndFilterGiveTheSameInBothReaders() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("events"),
            Stream.of("1.5", "-2", "null", "\"x\"", "999", "0.07")
                .map(amount -> "{\"t\": \"2017-01-12T00:00:00Z\", \"amount\": " + amount + "}\n")
                .collect(joining()));
    for (boolean fastPath : List.of(true, false)) {
      String kind = fastPath ? "packed " : "boxed ";
      assertThat(read(file, fastPath))
          .containsExactly(
              kind + "150",
              "dropped",
              kind + "null",
              "amount is \"x\", which is not a decimal(12,2)",
              "cents is \"99900\", which is out of range for a smallint",
              kind + "7");
    }
  }

  private static List<String> read(Path path, boolean fastPath) throws IOException {
    List<String> seen = new ArrayList<>();
    RowSink sink =
        new RowSink() {
          @Override
          public void rows(RowBatch rows) {
            rows.forEach(
                row ->
                    seen.add(
                        (rows instanceof PackedRows.Slice ? "packed " : "boxed ")
                            + row.values()[CENTS]));
          }

          @Override
          public void reject(Reject reject) {
            seen.add(reject.reason());
          }

          @Override
          public void dropped() {
            seen.add("dropped");
          }
        };
    List<RowStep.Factory> kinds = new ArrayList<>(RowSteps.KINDS);
    kinds.add((readSpec, file) -> List.of(new Cents(new Slots(readSpec).ofColumn(CENTS))));
    InputFile file =
        new InputFile(
            "events", TestLocations.of(path), Files.size(path), ReadHints.NONE, position -> {});
    ReadResult read =
        new RowReader(
                file,
                SPEC,
                new RowShape(SPEC.columns(), "t", Grain.HOUR, StorageLimits.of(null)),
                sink)
            .read(FilePart.WHOLE, kinds, fastPath);
    assertThat(read.absent()).isEmpty();
    return seen;
  }
}
