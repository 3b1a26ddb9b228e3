package restate.archive.landing;

import java.time.Duration;
import java.util.Optional;
import restate.config.TableSettings;
import restate.ledger.Ledger;
import restate.platform.Platform;
import restate.storage.Location;
import restate.storage.TableFolders;

/** Lists one table's landing folder. */
public record LandingScanner(TableFolders folders, Platform platform) {
  /** Lists the folder as it is now, and fails if none is set. */
  public Landing scan(Ledger ledger) {
    return scan(ledger, Duration.ZERO);
  }

  /** Does the same, but a file that changed within the quiet time counts as unfinished. */
  public Landing scan(Ledger ledger, Duration quiet) {
    TableSettings settings = folders.settings();
    Location folder = folders.storage().open(settings.requireLanding());
    return Landing.scan(folder, settings, ledger, platform.clock().instant(), quiet);
  }

  /** Lists the folder for loading. It sleeps briefly first if a file may be half written. */
  public Landing awaitAndScan(Ledger ledger) {
    Landing first = scan(ledger);
    if (first.doubtfulFor().isZero()) {
      return first;
    }
    platform.sleep(first.doubtfulFor().plusMillis(1));
    return scan(ledger);
  }

  /** Lists the folder if one is set, for the commands that can do without it. */
  public Optional<Landing> scanIfSet(Ledger ledger) {
    return folders.settings().landing().map(address -> scan(ledger));
  }
}
