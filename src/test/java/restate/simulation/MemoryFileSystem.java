package restate.simulation;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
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

/** A {@link MemoryStore} as a file system on which nothing goes wrong. */
class MemoryFileSystem extends FileSystem implements Storage {
  private static final URI ROOT = URI.create("mem://store");
  private static final Configuration NO_SETTINGS = new Configuration(false);

  /** Parsing a path takes longer than any call. */
  private static final LoadingCache<String, Path> PATHS =
      CacheBuilder.newBuilder()
          .maximumSize(10_000)
          .build(CacheLoader.from(path -> new Path(ROOT.getScheme(), ROOT.getAuthority(), path)));

  private final MemoryStore store;

  MemoryFileSystem(MemoryStore store) {
    this.store = store;
    setConf(NO_SETTINGS);
  }

  /** Returns the bytes of a folder's visible files. The checks spend most of their time here. */
  List<byte[]> visibleFiles(Location folder) {
    String path = folder.path().toUri().getPath();
    return Maps.filterKeys(
            store.children(path),
            file -> MemoryPartitions.isVisible(file.substring(path.length() + 1)))
        .values()
        .stream()
        .map(MemoryStore.Node::bytes)
        .toList();
  }

  /** Makes one call to the store. */
  @CanIgnoreReturnValue
  <T> T call(Path file, boolean changes, Function<String, T> operation) throws IOException {
    return operation.apply(file.toUri().getPath());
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
    if (!call(file, true, path -> store.begin(path, overwrite))) {
      throw new FileAlreadyExistsException(file.toString());
    }
    return new FSDataOutputStream(
        new ByteArrayOutputStream() {
          @Override
          public void close() throws IOException {
            if (!call(file, true, path -> store.complete(path, toByteArray()))) {
              throw new FileNotFoundException(file.toString());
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
  public boolean rename(Path from, Path to) throws IOException {
    return call(from, true, path -> store.rename(path, to.toUri().getPath()));
  }

  @Override
  public boolean delete(Path file, boolean recursive) throws IOException {
    return call(
        file, true, path -> (recursive || store.children(path).isEmpty()) && store.delete(path));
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
  public boolean mkdirs(Path folder, FsPermission permission) throws IOException {
    return call(
        folder,
        true,
        path -> {
          store.makeFolder(path);
          return true;
        });
  }

  @Override
  public void setTimes(Path file, long modified, long accessed) throws IOException {
    if (!call(file, true, path -> store.touch(path, modified))) {
      throw new FileNotFoundException(file.toString());
    }
  }

  @Override
  public void setWorkingDirectory(Path folder) {}

  @Override
  public Path getWorkingDirectory() {
    return qualified("/");
  }

  private MemoryStore.Node node(Path file) throws IOException {
    return call(file, false, store::get).orElseThrow(Absent::new);
  }

  private static Path qualified(String path) {
    return PATHS.getUnchecked(path);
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
