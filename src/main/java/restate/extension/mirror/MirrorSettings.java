package restate.extension.mirror;

import java.nio.file.Path;
import java.util.Optional;
import restate.config.Address;
import restate.config.TableSettings;
import restate.config.YamlSection;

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
}
