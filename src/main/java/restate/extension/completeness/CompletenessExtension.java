package restate.extension.completeness;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import restate.config.SettingsSection;
import restate.extension.Extension;
import restate.extension.Extensions;
import restate.extension.Follower;
import restate.extension.RecentHour;
import restate.ledger.Ledger;
import restate.table.Workspace;

/** Estimates how complete each event hour is, and tells schedulers when one is ready. */
public final class CompletenessExtension implements Extension {
  private static final int RECENT_HOURS = 24;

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

  @Override
  public List<RecentHour> recentHours(Workspace workspace, Ledger ledger, Extensions all) {
    Arrivals arrivals = new Arrivals(ledger, workspace, all).whole();
    return arrivals.periods().isEmpty()
        ? List.of()
        : RecentHoursCache.get(workspace.state(), arrivals.fingerprint(), () -> estimate(arrivals));
  }

  private static List<RecentHour> estimate(Arrivals arrivals) {
    return Lists.reverse(Completeness.of(arrivals).hours()).stream()
        .limit(RECENT_HOURS)
        .map(
            hour ->
                new RecentHour(
                    hour.eventHour(),
                    hour.lag(),
                    hour.rows(),
                    hour.expected(),
                    hour.complete(),
                    hour.usual(),
                    hour.lowVolume()))
        .toList();
  }
}
