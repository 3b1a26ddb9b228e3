package restate.command.status;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.archive.landing.StrayFiles;
import restate.config.SourceSettings;
import restate.error.Failure;
import restate.extension.Reporter;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.PresentSettings;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.ReadSpec;

/** Works out a {@link Status}. It takes no lock and writes nothing. */
public final class StatusCollector {
  /** The list is capped, since one file named for the wrong century makes nearly a million gaps. */
  private static final int MOST_GAPS = 10_000;

  private final Ledger ledger;
  private final SourceSettings source;
  private final FileStates states;
  private final List<Status.FileStatus> files = new ArrayList<>();
  private final Set<String> next = new LinkedHashSet<>();

  private StatusCollector(Ledger ledger, SourceSettings source) {
    this.ledger = ledger;
    this.source = source;
    this.states = new FileStates(ledger);
  }

  public static Status of(TableContext workspace, Ledger ledger) {
    StatusCollector collector = new StatusCollector(ledger, workspace.settings().source());
    List<PeriodId> unfinished =
        Stream.concat(ledger.unfinished().stream(), ledger.settings().unchecked().stream())
            .distinct()
            .sorted()
            .toList();
    if (!unfinished.isEmpty() || !ledger.maintenance().unfinishedWork().isEmpty()) {
      collector.next.add("restate load");
    }
    List<Reporter.Status> parts =
        workspace.extensions().in(Reporter.class).stream()
            .flatMap(reporter -> reporter.status(workspace, ledger).stream())
            .toList();
    parts.forEach(part -> collector.next.addAll(part.next()));
    workspace
        .landing()
        .scanIfSet(ledger)
        .ifPresent(
            landing ->
                collector.lookAt(
                    landing,
                    new StrayFiles(
                        landing,
                        ledger,
                        workspace.settings(),
                        () -> usableReadSpec(workspace, ledger),
                        workspace.clock().instant())));
    List<PeriodSummary> all = ledger.summaries();
    List<PeriodSummary> feed = workspace.timeline().withoutWithdrawnEnds(all);
    List<PeriodRange> gaps = workspace.timeline().gaps(feed);
    List<PeriodSummary> periods =
        all.stream()
            .filter(
                period ->
                    !period.isWithdrawn() || !workspace.timeline().isFuture(period.processTime()))
            .toList();
    Long age =
        workspace
            .timeline()
            .newestEnd(feed)
            .map(end -> Duration.between(end, workspace.clock().instant()).toSeconds())
            .orElse(null);
    Optional<SmallFiles> smallFiles = SmallFiles.of(ledger, periods);
    if (smallFiles.isPresent() && SmallFiles.isMergeable(ledger)) {
      collector.next.add("restate compact");
    }
    return new Status(
        workspace.settings().name(),
        periods.stream().mapToLong(PeriodSummary::rows).sum(),
        periods,
        collector.newestOf(gaps),
        gaps.stream().map(collector::counted).toList(),
        unfinished,
        collector.files,
        age,
        periods.stream().mapToLong(PeriodSummary::dropped).sum(),
        periods.stream().mapToLong(PeriodSummary::duplicates).sum(),
        workspace.upstream().isPresent() ? 0 : stale(workspace, ledger),
        periods.stream().mapToLong(PeriodSummary::expired).sum(),
        ledger.cutoffs(),
        ledger.maintenance().unfinishedWork().stream().map(Entry.MaintenanceIntent::kind).toList(),
        smallFiles.orElse(null),
        parts,
        List.copyOf(collector.next));
  }

  private static long stale(TableContext workspace, Ledger ledger) {
    return usableReadSpec(workspace, ledger)
        .map(
            present ->
                new PresentSettings(workspace.settings(), ledger).stalePeriods(present).size())
        .orElse(0);
  }

  private static Optional<ReadSpec> usableReadSpec(TableContext workspace, Ledger ledger) {
    try {
      return new PresentSettings(workspace.settings(), ledger).offlineReadSpec();
    } catch (Failure unusableSettings) {
      // A load reports that. Status must still answer.
      return Optional.empty();
    }
  }

  private List<PeriodId> newestOf(List<PeriodRange> gaps) {
    List<PeriodId> newest = new ArrayList<>();
    for (PeriodRange gap : Lists.reverse(gaps)) {
      source
          .period()
          .backwards(gap, source.nameZone())
          .limit(MOST_GAPS - newest.size())
          .forEach(newest::add);
    }
    return Lists.reverse(newest);
  }

  private Status.Gap counted(PeriodRange gap) {
    return new Status.Gap(gap.first(), gap.last(), source.period().count(gap, source.nameZone()));
  }

  private void lookAt(Landing landing, StrayFiles strays) {
    for (PeriodId period : landing.unsettledPeriods()) {
      List<LandingFile> offered = landing.files(period);
      Optional<String> refusal =
          ledger
              .refusal(period)
              .filter(r -> r.files().equals(states.digest(offered)))
              .map(Entry.Refused::reason);
      for (LandingFile file : offered) {
        try {
          lookAt(period, file, refusal);
        } catch (Failure e) {
          if (!LandingFile.isUnreadable(e)) {
            throw e;
          }
          add(period, file, Status.State.REFUSED, Optional.of(e.getMessage()));
        }
      }
    }
    landing
        .unlisted()
        .forEach(
            (folder, failure) ->
                files.add(
                    new Status.FileStatus(
                        folder, null, Status.State.REFUSED, failure.getMessage())));
    Set<String> refused = new HashSet<>();
    for (StrayFiles.Found found : strays.found()) {
      String name = found.stray().file().name();
      refused.add(name);
      files.removeIf(pending -> pending.file().equals(name));
      files.add(
          new Status.FileStatus(
              name, found.digits().orElse(null), Status.State.REFUSED, found.advice()));
    }
    landing.unfit().stream()
        .filter(file -> !refused.contains(file.name()) && !states.isSkipped(file))
        .forEach(
            file ->
                files.add(
                    new Status.FileStatus(
                        file.name(),
                        null,
                        Status.State.UNMATCHED,
                        "its name gives no process time")));
  }

  private void lookAt(PeriodId period, LandingFile file, Optional<String> refusal) {
    FileStates.State state = states.of(period, file);
    switch (state == FileStates.State.CHANGED && states.hasOnlyGrown(period, file)
        ? FileStates.State.NEW
        : state) {
      case NEW -> {
        add(period, file, refusal.isPresent() ? Status.State.REFUSED : Status.State.NEW, refusal);
        next.add(
            refusal.isPresent()
                ? "restate load --process-time " + period + "  # once the refusal is mended"
                : "restate load");
      }
      case CHANGED -> {
        add(period, file, Status.State.CHANGED, Optional.of("its bytes differ from those loaded"));
        next.add("restate reprocess --process-time " + period);
      }
      case PENDING -> add(period, file, Status.State.PENDING, file.waitingFor());
      case LOADED, SKIPPED -> {}
    }
  }

  private void add(PeriodId period, LandingFile file, Status.State state, Optional<String> reason) {
    files.add(new Status.FileStatus(file.name(), period.digits(), state, reason.orElse(null)));
  }
}
