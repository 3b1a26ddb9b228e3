package restate.extension.completeness;

import java.util.List;
import java.util.Optional;
import restate.config.SettingsSection;
import restate.extension.Extension;
import restate.extension.Extensions;
import restate.extension.Follower;
import restate.table.Workspace;

/** Estimates how complete each event hour is, and tells schedulers when one is ready. */
public final class CompletenessExtension implements Extension {
  @Override
  public String name() {
    return "completeness";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>(
        "completeness",
        CompletenessSettings.class,
        (root, base, table) -> Optional.of(CompletenessSettings.read(root, base)));
  }

  @Override
  public List<Object> commands() {
    return List.of(new WaitCommand(), new CompletenessCommand());
  }

  @Override
  public Optional<Follower> follower(Workspace workspace, Extensions all) {
    return CompletenessSettings.of(workspace.settings())
        .markers()
        .map(folder -> new Markers(workspace, all, folder));
  }
}
