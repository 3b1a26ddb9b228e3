package restate.extension;

import java.util.List;
import java.util.Optional;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.ledger.LedgerExtension;
import restate.table.TablePlan;

/**
 * A feature that builds on the table without being part of it. Its folder holds its settings, SQL,
 * ledger entries and commands, and one line in {@code InstalledExtensions} adds it.
 *
 * <p>It takes part in other commands by implementing roles: {@link Auditor}, {@link Gate}, {@link
 * Purgeable}, {@link Reporter}, {@link Source} and {@link DerivedTable.Provider}. One instance
 * serves every table, so it keeps no state.
 */
public interface Extension {
  /** Returns the extension's name, which {@code verify} and {@code wait} print in their JSON. */
  String name();

  /** Returns the extension's keys in the configuration, and their reader. */
  SettingsSection<?> settings();

  /** Adds the faults that its settings have with the table's. It must not connect. */
  default void check(TablePlan plan) {}

  /** Names what it writes for this table, so that two tables that share it are found. */
  default void claim(TableSettings table, Claims claims) {}

  /** Returns the extension's ledger entries, and the state that is built from them. */
  default Optional<LedgerExtension<?>> ledger() {
    return Optional.empty();
  }

  /** Returns new instances of its picocli commands. */
  default List<Object> commands() {
    return List.of();
  }

  /** Returns a new follower for one writing command. */
  default Optional<Follower> newFollower(TableContext context) {
    return Optional.empty();
  }
}
