package restate.extension.completeness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.extension.RecentHour;
import restate.storage.Json;
import restate.storage.Location;

/**
 * Keeps each table's last estimate on this machine. An estimate reads hundreds of ledger entries
 * and fits its models anew, which an idle table should not pay for on every run. The files are not
 * in the state folder, because {@code status} never writes there.
 */
final class RecentHoursCache {
  /** The launcher names a folder in this property, and empties it when restate is upgraded. */
  static final String FOLDER_PROPERTY = "restate.estimates";

  private static final Logger LOG = LoggerFactory.getLogger(RecentHoursCache.class);

  record Kept(String inputs, List<RecentHour> hours) {}

  private RecentHoursCache() {}

  /** Returns the table's kept hours if they came from the same inputs, or else estimates them. */
  static List<RecentHour> get(Location state, String inputs, Supplier<List<RecentHour>> estimate) {
    String folder = System.getProperty(FOLDER_PROPERTY);
    if (folder == null) {
      return estimate.get();
    }
    Path file = Path.of(folder, Hashing.sha256().hashString(state.uri(), UTF_8) + ".json");
    try {
      Kept kept = Json.MAPPER.readValue(file.toFile(), Kept.class);
      if (kept.inputs().equals(inputs)) {
        return kept.hours();
      }
    } catch (IOException e) {
      LOG.debug("No estimate is kept: {}", e.toString());
    }
    List<RecentHour> hours = estimate.get();
    try {
      Path draft = Files.createDirectories(Path.of(folder)).resolve(UUID.randomUUID() + ".draft");
      Files.write(draft, Json.bytes(new Kept(inputs, hours)));
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      LOG.debug("Cannot keep the estimate: {}", e.toString());
    }
    return hours;
  }
}
