package restate.testing;

import java.nio.file.Path;
import restate.config.Address;
import restate.storage.HadoopStorage;
import restate.storage.Location;

/** Local paths as the product sees them. */
public final class TestLocations {
  private TestLocations() {}

  public static Location of(Path path) {

    return new HadoopStorage(() -> {}).open(Address.parse(path.toString(), path));
  }
}
