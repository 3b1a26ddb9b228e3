package restate.read.task;

import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.storage.Checksum;
import restate.storage.ChecksumDelegate;
import restate.storage.Location;

/**
 * Sums files.
 *
 * @param copyTo the folder in which each file gets a draft, or null if none is wanted
 */
record ChecksumTask(List<String> files, @Nullable String copyTo)
    implements Task<ChecksumTask.Result> {
  /** The sums by file. One that could not be read is left out, for the client to report. */
  record Result(Map<String, Sum> sums) {}

  /** A SHA-256, and the name of the draft if there is one. */
  record Sum(String sha256, String draft) {}

  @Override
  public Result run(Context context) {
    Map<String, Sum> sums = new HashMap<>();
    for (String uri : files) {
      try {
        sums.put(uri, sum(context.open(uri), context));
      } catch (Failure e) {
        if (!e.getMessage().startsWith("Cannot read ")) {
          throw e;
        }
        LoggerFactory.getLogger(ChecksumTask.class).warn("{}", e.getMessage());
      }
    }
    return new Result(sums);
  }

  private Sum sum(Location file, Context context) {
    BooleanSupplier wanted =
        () -> {
          context.alive().run();
          return true;
        };
    if (copyTo == null) {
      return new Sum(Checksum.copy(file, OutputStream.nullOutputStream(), file, wanted), "");
    }
    ChecksumDelegate.Copy copy = Checksum.copyToDraft(file, context.open(copyTo), wanted);
    return new Sum(copy.sha256(), copy.draft().name());
  }
}
