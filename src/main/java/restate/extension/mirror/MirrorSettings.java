package restate.extension.mirror;

import static restate.config.ValueType.ADDRESS;

import java.util.Optional;
import restate.config.Address;
import restate.config.Key;
import restate.config.KeyGroup;
import restate.config.TableSettings;
import restate.config.ValueKey;
import restate.config.YamlSection;
import restate.ledger.Ledger;

/**
 * The {@code mirror} section of the configuration.
 *
 * @param of the primary's state folder
 */
record MirrorSettings(Address of) {

  static final KeyGroup KEYS = new KeyGroup("Mirror");
  private static final Key MIRROR =
      KEYS.section(
          "mirror",
          "Makes the table a mirror, which takes its files from another table's archive in place of landing.");
  private static final ValueKey<Address> OF =
      KEYS.value(
          "mirror.of",
          ADDRESS,
          """
          The primary's state folder, which is required. The mirror's own must lie outside it. To
          follow another primary, change this key and run `restate mirror follow --reason
          TEXT`.""");

  static Optional<MirrorSettings> read(YamlSection root, TableSettings table) {
    if (!MIRROR.isSet(root)) {
      return Optional.empty();
    }
    Address primary =
        OF.find(root)
            .orElseThrow(
                () ->
                    MIRROR.error(
                        root, "mirror needs the primary's state folder: mirror: {of: FOLDER}"));
    if (table.state().below(primary).isPresent()) {
      throw MIRROR.error(root, "a mirror needs a state folder of its own, outside the primary's.");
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
