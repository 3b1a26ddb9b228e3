package restate.table.iceberg.catalog;

import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.hadoop.HadoopOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import restate.config.Address;
import restate.storage.Location;
import restate.storage.Storage;

/** Gives Iceberg the file systems that the rest of restate uses, with their settings and login. */
public final class StorageFileIO implements FileIO {
  private final Storage storage;

  /** The root of each store. Opening one reads Hadoop's settings, which takes a while. */
  private final Map<Address, Location> roots = new ConcurrentHashMap<>();

  public StorageFileIO(Storage storage) {
    this.storage = storage;
  }

  /** Opens a file or a folder of this table. */
  public static Location open(Table table, String uri) {
    return ((StorageFileIO) table.io()).open(uri);
  }

  @Override
  public InputFile newInputFile(String uri) {
    return new StoredFile(uri, open(uri), OptionalLong.empty());
  }

  @Override
  public InputFile newInputFile(String uri, long length) {
    return new StoredFile(uri, open(uri), OptionalLong.of(length));
  }

  @Override
  public OutputFile newOutputFile(String uri) {
    return new StoredFile(uri, open(uri), OptionalLong.empty());
  }

  @Override
  public void deleteFile(String uri) {
    open(uri).delete();
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private Location open(String uri) {
    Address file = Address.ofUri(uri);
    Location root =
        roots.computeIfAbsent(new Address(file.scheme(), file.authority(), "/"), storage::open);
    return root.child(file.path().substring(1));
  }

  /** Given one of its own Hadoop files, Iceberg would open that anew with Hadoop's defaults. */
  private record StoredFile(String location, Location file, OptionalLong length)
      implements InputFile, OutputFile {
    @Override
    public long getLength() {
      return length.orElseGet(() -> input().getLength());
    }

    @Override
    public SeekableInputStream newStream() {
      return input().newStream();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }

    @Override
    public PositionOutputStream create() {
      return SyncedOutput.open(file, () -> output().create());
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return SyncedOutput.open(file, () -> output().createOrOverwrite());
    }

    @Override
    public InputFile toInputFile() {
      return this;
    }

    private OutputFile output() {
      return HadoopOutputFile.fromPath(file.path(), file.fileSystem());
    }

    private InputFile input() {
      return HadoopInputFile.fromPath(file.path(), file.fileSystem());
    }
  }
}
