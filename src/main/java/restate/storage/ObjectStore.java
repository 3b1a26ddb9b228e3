package restate.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BulkDelete;
import org.apache.hadoop.fs.FSBuilder;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.RemoteIterator;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;

/**
 * What differs on S3. It has no folders, renames by copying, and cannot set a file's time. But an
 * object appears whole or not at all, and a put can be made to fail if the key is taken.
 */
public final class ObjectStore {
  private static final String CONNECTOR = "org.apache.hadoop.fs.s3a.S3AFileSystem";
  private static final String IF_ABSENT =
      Options.CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE;
  private static final String PUT_ID = "restate-put";
  private static final String CREDENTIALS = "fs.s3a.aws.credentials.provider";

  private ObjectStore() {}

  public static boolean holds(Location location) {
    return location.fileSystem().getClass().getName().equals(CONNECTOR);
  }

  /** Changes those of Hadoop's defaults that the cluster's own files have not set. */
  static void configure(Configuration hadoop) {
    // Amazon EMR gives its tables addresses with this scheme.
    hadoop.setIfUnset("fs.s3.impl", CONNECTOR);
    // Hadoop's other stream fetches megabytes ahead, where restate often wants only a footer.
    hadoop.setIfUnset("fs.s3a.input.stream.type", "classic");
    if (Arrays.equals(hadoop.getPropertySources(CREDENTIALS), new String[] {"core-default.xml"})) {
      // The SDK's own chain adds ~/.aws and web identities to what Hadoop would try.
      hadoop.set(
          CREDENTIALS,
          "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider,"
              + "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,"
              + "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider");
    }
  }

  /** Has the bucket opened by S3A, with these of its options in place of the cluster's. */
  static void override(Configuration hadoop, Address bucket, Map<String, String> options) {
    hadoop.set("fs." + bucket.scheme() + ".impl", CONNECTOR);
    options.forEach(
        (key, value) -> hadoop.set("fs.s3a.bucket." + bucket.authority() + "." + key, value));
  }

  /**
   * Puts an object unless its key is taken. A put whose reply was lost is sent again and then meets
   * its own object, so the object carries an id by which it is recognized.
   */
  static boolean putIfAbsent(Location file, byte[] bytes) throws IOException {
    String id = UUID.randomUUID().toString();
    try {
      write(builder(file).must(IF_ABSENT, true).must("fs.s3a.create.header." + PUT_ID, id), bytes);
      return true;
    } catch (IOException failed) {
      try {
        return Arrays.equals(
            file.fileSystem().getXAttr(file.path(), "header." + PUT_ID), id.getBytes(UTF_8));
      } catch (FileNotFoundException absent) {
        throw failed;
      }
    }
  }

  /** Puts an object in one request, in place of any older one. */
  static void put(Location file, byte[] bytes) throws IOException {
    write(builder(file), bytes);
  }

  /** Fails unless the store refuses to create this object, which exists and has these bytes. */
  public static void checkRefusesSecondPut(Location file, byte[] bytes) {
    if (file.attempt("write", () -> acceptsSecondPut(file, bytes))) {
      throw notConditional(file.parent(), "it lets a conditional put overwrite an object");
    }
  }

  static void checkConditionalPutsAreOn(Location folder) {
    if (!folder.attempt(
        "look at", () -> folder.fileSystem().hasPathCapability(folder.path(), IF_ABSENT))) {
      throw notConditional(folder, "fs.s3a.create.conditional.enabled is off");
    }
  }

  /** Deletes an object in one request, without making its folder last. */
  public static void deleteObject(Location file) {
    file.perform(
        "delete",
        () -> {
          try (BulkDelete request = file.fileSystem().createBulkDelete(file.parent().path())) {
            request.bulkDelete(List.of(file.path()));
          }
        });
  }

  /** Lists all files below a folder, with one request for each thousand however deep they are. */
  static List<FileEntry> filesBelow(Location folder) throws IOException {
    List<FileEntry> files = new ArrayList<>();
    try {
      for (RemoteIterator<LocatedFileStatus> found =
              folder.fileSystem().listFiles(folder.path(), true);
          found.hasNext(); ) {
        FileStatus status = found.next();
        files.add(FileEntry.of(new Location(folder.fileSystem(), status.getPath()), status));
      }
    } catch (FileNotFoundException absent) {
      return List.of();
    }
    return files;
  }

  private static boolean acceptsSecondPut(Location file, byte[] bytes) throws IOException {
    try {
      write(builder(file).must(IF_ABSENT, true), bytes);
      return true;
    } catch (IOException e) {
      if (e.getClass().getSimpleName().equals("RemoteFileChangedException")) {
        return false;
      }
      throw e;
    }
  }

  private static FSBuilder<?, ?> builder(Location file) {
    // The option leaves out the two requests that look for a folder of the same name.
    FSDataOutputStreamBuilder<?, ?> builder = file.fileSystem().createFile(file.path());
    builder.overwrite(true).must("fs.s3a.create.performance", true);
    return builder;
  }

  private static void write(FSBuilder<?, ?> builder, byte[] bytes) throws IOException {
    try (OutputStream out = (OutputStream) builder.build()) {
      out.write(bytes);
    }
  }

  private static Failure notConditional(Location folder, String why) {
    return new Failure(
        ErrorCode.CONFIG,
        "state cannot be in the store of "
            + folder
            + ": "
            + why
            + ", so two runs could both take the lock or write the same ledger entry.\nPut state on a store that honours If-None-Match, on HDFS or on a disk. landing and staging may stay where they are.");
  }
}
