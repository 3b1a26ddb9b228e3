package restate.rows;

import java.util.List;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.catalog.Formats;
import restate.model.ReadSpec;
import restate.rows.folder.FolderFieldReader;

/** Opens the reader of a file, with its folders' fields and the settings applied. */
public final class InputFormats {

  private InputFormats() {}

  /** Opens a reader at the start of the file. The same file may be opened more than once. */
  public static RawRecordReader open(InputFile file, ReadSpec readSpec) {
    RawRecordReader records = openFormat(file, readSpec);
    List<Long> gaps = file.hints().remnant().map(ReadHints.Remnant::gaps).orElse(List.of());
    if (readSpec.mapping().hasLine() && !records.keepsLines() && !gaps.isEmpty()) {
      records = new RenumberedReader(records, gaps);
    }
    return readSpec.mapsFields() ? MappedRecordReader.of(records, file, readSpec) : records;
  }

  /**
   * Opens a reader of the fields of the file and its folders, which maps, drops and masks nothing.
   */
  public static RawRecordReader openFormat(InputFile file, ReadSpec readSpec) {
    return FolderFieldReader.open(file, readSpec, own -> Formats.open(file, own));
  }
}
