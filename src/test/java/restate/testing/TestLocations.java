package restate.testing;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import restate.config.Address;
import restate.config.HiveSettings;
import restate.storage.HadoopStorage;
import restate.storage.Location;
import restate.storage.Login;

/** Local paths as the product sees them. */
public final class TestLocations {
  private TestLocations() {}

  public static Location of(Path path) {
    HiveSettings none =
        new HiveSettings(
            Optional.empty(),
            path,
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Duration.ZERO,
            Map.of());
    return new HadoopStorage(new Login(none)).open(Address.parse(path.toString(), path));
  }
}
