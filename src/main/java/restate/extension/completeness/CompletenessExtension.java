package restate.extension.completeness;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.command.status.Status;
import restate.config.SettingsSection;
import restate.extension.Follower;
import restate.extension.RecentHour;
import restate.extension.Reporter;
import restate.extension.TableContext;
import restate.ledger.Findings;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.PeriodId;
import restate.report.ReportSection;

/** Estimates how complete each event hour is, and tells schedulers when one is ready. */
public final class CompletenessExtension implements Reporter {
  private static final int RECENT_HOURS = 24;
  private static final int MOST_FINDINGS = 5;

  /** A standing finding of {@code verify}, as {@code status} reports it. */
  private record Difference(@Nullable PeriodId processTime, String check, String remedy) {}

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
  public Optional<Follower> newFollower(TableContext workspace) {
    return Optional.of(new ReadinessFollower(markers(workspace)));
  }

  @Override
  public void afterVerify(TableContext workspace, Ledger ledger) {
    markers(workspace).ifPresent(markers -> markers.update(ledger));
  }

  @Override
  public Optional<LedgerExtension<?>> ledger() {
    return Optional.of(Findings.PART);
  }

  @Override
  public Optional<Status> status(TableContext workspace, Ledger ledger) {
    List<Findings.Finding> findings = Findings.standing(ledger);
    List<String> lines =
        new ArrayList<>(
            findings.stream().limit(MOST_FINDINGS).map(Findings.Finding::describe).toList());
    if (findings.size() > MOST_FINDINGS) {
      lines.add("--json lists all " + findings.size() + " differences.");
    }
    return Optional.of(
        new Status(
            new ReportSection(
                Findings.FIELD,
                findings.stream()
                    .map(found -> new Difference(found.period(), found.check(), found.remedy()))
                    .toList(),
                lines),
            findings.stream()
                .map(Findings.Finding::remedy)
                .distinct()
                .limit(MOST_FINDINGS)
                .toList()));
  }

  @Override
  public List<RecentHour> recentHours(TableContext workspace, Ledger ledger) {
    Arrivals arrivals = Arrivals.of(workspace, ledger).whole();
    return arrivals.periods().isEmpty()
        ? List.of()
        : RecentHoursCache.get(
            workspace.folders().state(), arrivals.fingerprint(), () -> estimate(arrivals));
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

  private static Optional<Markers> markers(TableContext workspace) {
    return CompletenessSettings.of(workspace.settings())
        .markers()
        .map(folder -> new Markers(workspace, folder));
  }
}
