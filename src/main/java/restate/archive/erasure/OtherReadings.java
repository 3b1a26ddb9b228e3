package restate.archive.erasure;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import restate.archive.PeriodRequest;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.catalog.Formats;
import restate.ledger.Version;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.rows.folder.FolderFields;

/**
 * The other ways in which a period's current version reads the archived copy of one input: with
 * other settings, or under another name that has the same bytes.
 */
record OtherReadings(
    PeriodRequest.Input input,
    Optional<Version> current,
    Function<PeriodRequest.Input, RecordFinder> finder,
    RowShape shape) {

  /** Returns the lines that the version takes as rows, if it reads the file with other settings. */
  BitSet rows() {
    BitSet rows = new BitSet();
    ReadSettings now = input.readSpec().read();
    for (PeriodRequest.Input other : readings()) {
      ReadSpec readSpec = other.readSpec();
      boolean numbersAlike = Formats.numberAlike(readSpec.read(), now);
      if (numbersAlike && !readSpec.equals(input.readSpec())) {
        rows.or(finder.apply(other).rows(readSpec, shape));
      }
    }
    return rows;
  }

  /**
   * Throws a {@link Refusal} unless these lines are also the ones to erase for each file that
   * shares the copy from another {@code key=value} folder.
   */
  void checkSameLines(BitSet lines) {
    FolderFields folders = FolderFields.of(input.name());
    for (PeriodRequest.Input other : readings()) {
      if (folders.givesOtherRowsThan(FolderFields.of(other.name()), other.readSpec())
          && !lines.equals(
              finder.apply(other).asLoaded(other.readSpec(), shape, BitSet::new).lines())) {
        throw new Refusal(
            Wording.printable(input.name() + " and " + other.name())
                + " have the same bytes, and so one archived copy, but only one is below a folder with an erased value.");
      }
    }
  }

  private List<PeriodRequest.Input> readings() {
    return current.map(Version::files).orElse(List.of()).stream()
        .filter(file -> file.sha256().equals(input.copy().sha256()) && file.records() > 0)
        .map(file -> PeriodRequest.Input.recorded(current.orElseThrow(), file, input.copy()))
        .toList();
  }
}
