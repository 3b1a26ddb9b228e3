package restate.testing;

import java.util.Optional;
import restate.config.KeyGroup;
import restate.config.SettingsSection;
import restate.extension.Extension;
import restate.extension.Follower;
import restate.extension.TableContext;

/** An extension that consists of a test's follower. */
record FollowerExtension(Follower follower) implements Extension {
  @Override
  public String name() {
    return "test";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>(
        new KeyGroup(name()), FollowerExtension.class, (root, table) -> Optional.empty());
  }

  @Override
  public Optional<Follower> newFollower(TableContext context) {
    return Optional.of(follower);
  }
}
