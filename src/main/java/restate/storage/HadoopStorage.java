package restate.storage;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.util.VersionInfo;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;

/**
 * Opens addresses with Hadoop's file systems. Hadoop's settings are read from the class path, and
 * only for remote stores.
 */
public final class HadoopStorage implements Storage {
  /**
   * The schemes whose rename is atomic and never overwrites. The ledger and the lock rely on that.
   */
  private static final List<String> ATOMIC =
      List.of("file", "hdfs", "viewfs", "webhdfs", "swebhdfs");

  private static final List<String> CONDITIONAL = List.of("s3a", "s3");

  private final Runnable login;

  /** The login is run before each use of a remote store. */
  public HadoopStorage(Runnable login) {
    this.login = login;
  }

  /** Returns the cluster's settings, with restate's own laid over them. */
  public static Configuration settings() {
    Configuration hadoop = new Configuration();
    // On a signal, Hadoop would close the store while the command still has a lock to release.
    hadoop.setBoolean("fs.automatic.close", false);
    // The ledger stores HDFS checksums, so their type must not depend on the cluster's settings.
    hadoop.set("dfs.checksum.combine.mode", "MD5MD5CRC");
    ObjectStore.configure(hadoop);
    return hadoop;
  }

  @Override
  public Location open(Address address) {
    try {
      if (address.isLocal()) {
        return new Location(LocalDisk.open(), new Path("file", null, address.path()));
      }
      login.run();
      String authority = address.authority().isEmpty() ? null : address.authority();
      Path path = new Path(address.scheme(), authority, address.path());
      FileSystem fileSystem = path.getFileSystem(settings());
      return new Location(fileSystem, fileSystem.makeQualified(path));
    } catch (IOException | RuntimeException | LinkageError e) {
      Throwables.throwIfInstanceOf(e, Failure.class);
      boolean noConnector =
          e instanceof UnsupportedFileSystemException
              || e instanceof LinkageError
              || Throwables.getRootCause(e) instanceof ClassNotFoundException;
      throw new Failure(
          noConnector ? ErrorCode.CONFIG : ErrorCode.STORAGE_FAILED,
          "Cannot open "
              + address
              + ": "
              + Failure.reason(e)
              + (noConnector
                  ? ".\nPut the jars of that store's connector, and those that it needs, in $HADOOP_CLASSPATH. They must be for Hadoop "
                      + VersionInfo.getVersion()
                      + "."
                  : ".\nCheck the address, and that $HADOOP_CONF_DIR is set."),
          e);
    }
  }

  /**
   * Opens a bucket through a connection that nothing else shares, and that the caller must close.
   *
   * @param options S3A's, without their {@code fs.s3a.} prefix. They override the cluster's.
   */
  public static Location openOwnBucket(Address root, Map<String, String> options) {
    Configuration hadoop = settings();
    ObjectStore.override(hadoop, root, options);
    try {
      Path path = new Path(root.scheme(), root.authority(), "/");
      return new Location(FileSystem.newInstance(path.toUri(), hadoop), path);
    } catch (IOException | IllegalArgumentException e) {
      throw new Failure(
          ErrorCode.STORAGE_FAILED,
          "Cannot open "
              + root
              + ": "
              + Failure.reason(e)
              + ".\nCheck the store's endpoint and region.",
          e);
    }
  }

  /** Fails if the address alone shows that state cannot be there. */
  public static void checkStateScheme(Address address) {
    if (!ATOMIC.contains(address.scheme()) && !CONDITIONAL.contains(address.scheme())) {
      throw notAtomic(address);
    }
  }

  private static Failure notAtomic(Address address) {
    return new Failure(
        ErrorCode.CONFIG,
        "state cannot be on "
            + address.scheme()
            + ": that store is not known to create a file atomically, so two runs could both"
            + " take the lock or write the same ledger entry.\nPut state on HDFS, s3a or a disk."
            + " landing and staging may stay where they are.");
  }

  @Override
  public Location openState(Address address) {
    checkStateScheme(address);
    if (ATOMIC.contains(address.scheme())) {
      return open(address);
    }
    Location bucket = open(address);
    if (!ObjectStore.holds(bucket)) {
      throw notAtomic(address);
    }
    ObjectStore.checkConditionalPutsAreOn(bucket);
    return bucket;
  }
}
