package restate.storage;

import java.util.Optional;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;

/** Opens one table's folders. Nothing is opened, and nobody logs in, before it is asked for. */
public record TableFolders(TableSettings settings, Storage storage) {
  public Location state() {
    try {
      return storage.openState(settings.state());
    } catch (Failure e) {
      throw e.code() == ErrorCode.CONFIG ? settings.locate(e, "state") : e;
    }
  }

  /**
   * Returns where the direct route of release 0.2.0 noted the folders that it hid below the table.
   * It exists for as long as any of those may.
   */
  public Location placed() {
    return state().child("placed");
  }

  public Optional<Location> landing() {
    return settings.landing().map(storage::open);
  }

  public Location staging() {
    return storage.open(settings.staging());
  }

  /** Returns the start of the names of this table's folders in staging, which tables may share. */
  public String stagingPrefix() {
    return Checksum.of(settings.name() + " " + state().uri()).substring(0, 12) + "-";
  }
}
