package restate.extension.mirror;

import java.nio.file.Path;
import java.util.Optional;
import restate.config.Address;
import restate.config.TableSettings;
import restate.config.YamlSection;
import restate.ledger.Ledger;

/**
 * The {@code mirror} section of the configuration.
 *
 * @param of the primary's state folder
 */
record MirrorSettings(Address of) {

  static Optional<MirrorSettings> read(YamlSection root, Path base, TableSettings table) {
    if (!root.has("mirror")) {
      return Optional.empty();
    }
    Address primary =
        root.section("mirror")
            .allowing("of")
            .value("of", text -> Address.parse(text, base))
            .orElseThrow(
                () ->
                    root.error(
                        "mirror", "mirror needs the primary's state folder: mirror: {of: FOLDER}"));
    if (table.state().below(primary).isPresent()) {
      throw root.error(
          "mirror", "a mirror needs a state folder of its own, outside the primary's.");
    }
    return Optional.of(new MirrorSettings(primary));
  }

  /** Returns the address that is configured or was last followed, unless the table is a primary. */
  static Optional<Address> primaryOf(TableSettings table, Ledger ledger) {
    if (MirrorState.ofPromoted(ledger).isPresent()) {
      return Optional.empty();
    }
    return table
        .section(MirrorSettings.class)
        .map(MirrorSettings::of)
        .or(() -> MirrorState.of(ledger).map(state -> Address.ofUri(state.seen().address())));
  }
}
