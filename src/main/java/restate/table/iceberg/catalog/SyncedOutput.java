package restate.table.iceberg.catalog;

import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.io.PositionOutputStream;
import restate.storage.FileWrites;
import restate.storage.Location;

/**
 * A new file on a local disk, which has reached the disk once it is closed. A catalog that names
 * the file then still finds it after a power cut.
 */
final class SyncedOutput extends PositionOutputStream {
  private final Location file;
  private final boolean hasNewFolder;
  private final PositionOutputStream out;
  private boolean isClosed;

  private SyncedOutput(Location file, boolean hasNewFolder, PositionOutputStream out) {
    this.file = file;
    this.hasNewFolder = hasNewFolder;
    this.out = out;
  }

  /** Creates the file. On any other store it returns the plain stream. */
  static PositionOutputStream open(Location file, Supplier<PositionOutputStream> creation) {
    return file.onDisk().isPresent()
        ? new SyncedOutput(file, !file.parent().exists(), creation.get())
        : creation.get();
  }

  @Override
  public long getPos() throws IOException {
    return out.getPos();
  }

  @Override
  public void write(int value) throws IOException {
    out.write(value);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    out.write(bytes, offset, length);
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    if (isClosed) {
      return;
    }
    isClosed = true;
    out.close();
    FileWrites.sync(List.of(file));
    if (hasNewFolder) {
      FileWrites.syncFolders(file.parent());
    } else {
      FileWrites.sync(List.of(file.parent()));
    }
  }
}
