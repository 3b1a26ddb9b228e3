package restate.simulation;

import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import restate.config.Address;
import restate.storage.Location;
import restate.storage.Storage;

/** One process's view of a {@link MemoryStore}. Each call is one of its steps. */
class MemoryFileSystem extends FileSystem implements Storage {
  private static final URI ROOT = URI.create("mem://store");
  private static final Configuration NO_SETTINGS = new Configuration(false);

  private final MemoryStore store;
  private final Runnable step;

  MemoryFileSystem(MemoryStore store, Runnable step) {
    this.store = store;
    this.step = step;
    setConf(NO_SETTINGS);
  }

  @Override
  public Location open(Address address) {
    return new Location(this, qualified(address.path()));
  }

  @Override
  public Location openState(Address address) {
    return open(address);
  }

  @Override
  public URI getUri() {
    return ROOT;
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    return new FSDataInputStream(new Input(node(file).bytes()));
  }

  @Override
  public FSDataOutputStream create(
      Path file,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    String path = stepTo(file);
    if (!overwrite && store.get(path).isPresent()) {
      throw new FileAlreadyExistsException(path);
    }
    store.write(path, new byte[0]);
    return new FSDataOutputStream(
        new ByteArrayOutputStream() {
          @Override
          public void close() throws IOException {
            if (!store.complete(stepTo(file), toByteArray())) {
              throw new FileNotFoundException(path);
            }
          }
        },
        null);
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path file,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    return create(
        file,
        permission,
        flags.contains(CreateFlag.OVERWRITE),
        bufferSize,
        replication,
        blockSize,
        progress);
  }

  @Override
  public FSDataOutputStream append(Path file, int bufferSize, Progressable progress) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean rename(Path from, Path to) {
    return store.rename(stepTo(from), to.toUri().getPath());
  }

  @Override
  public boolean delete(Path file, boolean recursive) {
    String path = stepTo(file);
    return (recursive || store.children(path).isEmpty()) && store.delete(path);
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    MemoryStore.Node node = node(folder);
    String path = folder.toUri().getPath();
    return (node.bytes() == null ? store.children(path) : Map.of(path, node))
        .entrySet().stream()
            .map(entry -> status(qualified(entry.getKey()), entry.getValue()))
            .toArray(FileStatus[]::new);
  }

  @Override
  public FileStatus getFileStatus(Path file) throws IOException {
    return status(file, node(file));
  }

  @Override
  public boolean mkdirs(Path folder, FsPermission permission) {
    store.makeFolder(stepTo(folder));
    return true;
  }

  @Override
  public void setTimes(Path file, long modified, long accessed) throws IOException {
    if (!store.touch(stepTo(file), modified)) {
      throw new FileNotFoundException(file.toString());
    }
  }

  @Override
  public void setWorkingDirectory(Path folder) {}

  @Override
  public Path getWorkingDirectory() {
    return qualified("/");
  }

  private MemoryStore.Node node(Path file) throws FileNotFoundException {
    return store.get(stepTo(file)).orElseThrow(Absent::new);
  }

  private String stepTo(Path file) {
    step.run();
    return file.toUri().getPath();
  }

  private static Path qualified(String path) {
    return new Path(ROOT.getScheme(), ROOT.getAuthority(), path);
  }

  private static FileStatus status(Path path, MemoryStore.Node node) {
    return new FileStatus(
        node.bytes() == null ? 0 : node.bytes().length,
        node.bytes() == null,
        1,
        0,
        node.modified(),
        path);
  }

  /** It has no stack trace, which would take most of a schedule's time. */
  private static final class Absent extends FileNotFoundException {
    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  private static final class Input extends FSInputStream {
    private final ByteBuffer bytes;

    Input(byte[] bytes) {
      this.bytes = ByteBuffer.wrap(bytes);
    }

    @Override
    public void seek(long position) {
      bytes.position((int) position);
    }

    @Override
    public long getPos() {
      return bytes.position();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }

    @Override
    public int read() {
      return bytes.hasRemaining() ? Byte.toUnsignedInt(bytes.get()) : -1;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
      int count = Math.min(length, bytes.remaining());
      bytes.get(buffer, offset, count);
      return count == 0 && length > 0 ? -1 : count;
    }
  }
}
