package restate.clusters;

import java.net.URI;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** A connector that restate does not ship: the local disk under the scheme {@code bucket}. */
public final class BucketFileSystem extends RawLocalFileSystem {
  @Override
  public URI getUri() {
    return URI.create("bucket:///");
  }
}
