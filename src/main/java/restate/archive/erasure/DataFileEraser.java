package restate.archive.erasure;

import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.record.BadFileException;
import restate.model.ErasedValues;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.rows.folder.FolderFieldReader;
import restate.storage.FileEntry;
import restate.storage.Location;

/**
 * Takes erased rows out of a table's data file that no statement can reach, such as one that is in
 * no partition.
 *
 * @param anywhere whether a file that lacks the column loses each row with a value in any field
 */
public record DataFileEraser(RowShape shape, List<ErasedValues> erased, boolean anywhere) {
  /**
   * Returns the file's content without the erased rows, or empty if it has none. Throws a {@link
   * BadFileException} if the file cannot be read.
   */
  public Optional<Location.Content> cleaned(FileEntry entry) {
    InputFile file = InputFile.of(entry, ReadHints.NONE);
    ReadSpec readSpec = ReadSpec.plain(shape, ReadSettings.DETECTED);
    BitSet rows =
        new RecordFinder(file, erased, (column, value) -> {}).inColumns(readSpec, anywhere);
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        out -> {
          OutputStream buffered = new BufferedOutputStream(out);
          try (RawRecordReader records = FolderFieldReader.open(file, readSpec)) {
            records.copyWithout(rows, buffered);
          }
          buffered.flush();
        });
  }
}
