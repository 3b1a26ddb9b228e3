package restate.rows;

import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.model.ReadSpec;
import restate.rows.folder.FolderFieldReader;

/** Opens the reader of a file, with its folders' fields and the settings applied. */
public final class InputFormats {
  private InputFormats() {}

  public static RawRecordReader open(InputFile file, ReadSpec readSpec) {
    return MappedRecordReader.open(file, readSpec);
  }

  public static RawRecordReader openFormat(InputFile file, ReadSpec readSpec) {
    return FolderFieldReader.open(file, readSpec);
  }
}
