package restate.archive.erasure;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import restate.archive.Archive;
import restate.archive.ArchiveFolder;
import restate.archive.ErasedFileName;
import restate.archive.PeriodRequest;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.record.BadFileException;
import restate.format.record.RawRecord;
import restate.model.Column;
import restate.model.Dialect;
import restate.model.DropRule;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.Shaping;
import restate.rows.MappedRecordReader;
import restate.storage.Location;

/** Archives files without the records that some rules drop, for a table that holds a subset. */
public record SubsetWriter(
    Archive archive, List<DropRule> rules, Supplier<RowShape> shape, Optional<MaskKey> maskKey) {

  /**
   * Writes the rest of the input's file to the archive, in place of any other form of it. The file
   * must be intact, and may be in another archive. Returns empty if no record is dropped.
   */
  public Optional<Archive.ArchivedFile> write(PeriodId period, PeriodRequest.Input input) {
    Archive.ArchivedFile whole = input.copy();
    InputFile file = input.open(period, maskKey, position -> {});
    try {
      BitSet lines = droppedLines(file, input.readSpec());
      if (lines.isEmpty()) {
        return Optional.empty();
      }
      Optional<Dialect> dialect = file.hints().recorded().or(() -> detect(file, input.readSpec()));
      ErasedFileName.Detected detected =
          dialect.map(one -> ErasedFileName.Detected.of(one, input.readSpec())).orElse(null);
      Location folder = archive.folderOf(period);
      Runnable lockCheck = archive.deleter().lockCheck();
      Location rest =
          new FileRewriter(
                  file.knownAs(dialect), whole.sha256(), folder, 0, detected, rules, lockCheck)
              .withoutRecords(lines, input.readSpec());
      ArchiveFolder.deleteOtherForms(rest, archive.deleter());
      return Optional.of(whole.at(rest));
    } catch (BadFileException e) {
      throw new Refusal(
          Wording.printable(input.name())
              + " cannot be written without the records that source.drop leaves out: "
              + e.getMessage()
              + ".");
    }
  }

  private BitSet droppedLines(InputFile file, ReadSpec readSpec) {
    Shaping own = readSpec.shaping();
    Shaping shaping = new Shaping(rules, null, own.masked(), own.maskKey());
    List<String> tested =
        shaping.conditions().stream()
            .flatMap(rule -> rule.inputs().stream())
            .map(Column::name)
            .toList();
    ReadSpec dropping =
        readSpec
            .computingOnly(tested)
            .withShaping(tested.isEmpty() ? shaping.withMasks(List.of(), null) : shaping);
    BitSet lines = new BitSet();
    try (RawRecordReader records = MappedRecordReader.openComputed(file, dropping)) {
      for (RawRecord record = records.next(); record != null; record = records.next()) {
        if (record.isDropped()) {
          lines.set(RecordFinder.presentLine(file, record.line()));
        }
      }
    }
    return lines;
  }

  /** Release 0.1.0 recorded no dialect, and the rest of the file might show another. */
  private Optional<Dialect> detect(InputFile file, ReadSpec readSpec) {
    return new RecordFinder(file, List.of(), (column, value) -> {})
        .asLoaded(readSpec, shape.get(), BitSet::new)
        .dialect();
  }
}
