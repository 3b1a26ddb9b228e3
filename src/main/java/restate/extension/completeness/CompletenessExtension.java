package restate.extension.completeness;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.command.status.Status;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.extension.Claims;
import restate.extension.Follower;
import restate.extension.MissingSender;
import restate.extension.RecentHour;
import restate.extension.Reporter;
import restate.extension.TableContext;
import restate.ledger.Findings;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.report.ReportSection;
import restate.table.TablePlan;

/** Estimates how complete each event hour is, and tells schedulers when one is ready. */
public final class CompletenessExtension implements Reporter {
  private static final int RECENT_HOURS = 24;
  private static final int MOST_FINDINGS = 5;

  /** A standing finding of {@code verify}, as {@code status} reports it. */
  private record Difference(@Nullable PeriodId processTime, String check, String remedy) {}

  private record LowHours(List<EventHour> hours) {}

  private record Missing(List<MissingSender> senders) {}

  @Override
  public String name() {
    return "completeness";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>(
        CompletenessSettings.KEYS,
        CompletenessSettings.class,
        (root, table) -> Optional.of(CompletenessSettings.read(root)));
  }

  @Override
  public void check(TablePlan plan) {
    CompletenessSettings settings = CompletenessSettings.of(plan.settings());
    // Without markers, a load makes no estimate.
    if (plan.scope() == TablePlan.Scope.EVERY_COMMAND
        || (settings.markers().isPresent() && plan.shape().isPresent())) {
      plan.check(
          () -> CompletenessSettings.checkHorizon(settings.horizon(plan.grain()), plan.grain()),
          name(),
          "horizon");
    }
  }

  @Override
  public void claim(TableSettings table, Claims claims) {
    CompletenessSettings.of(table)
        .markers()
        .ifPresent(folder -> claims.other("the markers in " + folder, name(), "markers"));
  }

  @Override
  public List<Object> commands() {
    return List.of(new WaitCommand(), new CompletenessCommand());
  }

  @Override
  public Optional<Follower> newFollower(TableContext context) {
    return Optional.of(new ReadinessFollower(markers(context)));
  }

  @Override
  public void afterVerify(TableContext context, Ledger ledger) {
    markers(context).ifPresent(markers -> markers.update(ledger));
  }

  @Override
  public Optional<LedgerExtension<?>> ledger() {
    return Optional.of(Findings.PART);
  }

  @Override
  public Optional<Status> status(TableContext context, Ledger ledger) {
    List<Findings.Finding> findings = Findings.standing(ledger);
    List<String> lines =
        new ArrayList<>(
            findings.stream().limit(MOST_FINDINGS).map(Findings.Finding::describe).toList());
    if (findings.size() > MOST_FINDINGS) {
      lines.add("--json lists all " + findings.size() + " differences.");
    }
    List<Difference> differences =
        findings.stream()
            .map(found -> new Difference(found.period(), found.check(), found.remedy()))
            .toList();
    List<String> next =
        differences.stream().map(Difference::remedy).distinct().limit(MOST_FINDINGS).toList();
    return Optional.of(new Status(new ReportSection(Findings.FIELD, differences, lines), next));
  }

  @Override
  public List<RecentHour> recentHours(TableContext context, Ledger ledger) {
    Arrivals arrivals = Arrivals.Feed.of(context).arrivals(ledger).whole();
    return Lists.reverse(Completeness.cached(context.folders().state(), arrivals).hours()).stream()
        .limit(RECENT_HOURS)
        .map(Estimate::toRecentHour)
        .toList();
  }

  @Override
  public List<EventHour> lowHours(TableContext context, Ledger ledger) {
    Arrivals arrivals = Arrivals.Feed.of(context).arrivals(ledger).whole();
    Supplier<LowHours> search = () -> new LowHours(Completeness.lowHours(arrivals, RECENT_HOURS));
    return arrivals.isEmpty()
        ? List.of()
        : EstimateCache.get(context.folders().state(), arrivals, LowHours.class, search).hours();
  }

  @Override
  public List<String> senders(TableContext context, Ledger ledger) {
    return Arrivals.Feed.of(context).arrivals(ledger).senders().names();
  }

  @Override
  public List<MissingSender> missingSenders(TableContext context, Ledger ledger) {
    Arrivals arrivals = Arrivals.Feed.of(context).arrivals(ledger);
    Supplier<Missing> search = () -> new Missing(arrivals.missingSenders());
    return EstimateCache.get(context.folders().state(), arrivals, Missing.class, search).senders();
  }

  private static Optional<Markers> markers(TableContext context) {
    return CompletenessSettings.of(context.settings())
        .markers()
        .map(folder -> new Markers(Arrivals.Feed.of(context), context.folders().storage(), folder));
  }
}
