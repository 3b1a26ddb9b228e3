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
import org.jspecify.annotations.Nullable;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.archive.landing.StrayFiles;
import restate.command.status.Status.State;
import restate.config.SourceSettings;
import restate.error.Failure;
import restate.extension.MissingSender;
import restate.extension.Reporter;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.PresentSettings;
import restate.ledger.Timeline;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/** Works out a {@link Status}. It takes no lock and writes nothing. */
public final class StatusCollector {
  /** The list is capped, since one file named for the wrong century makes nearly a million gaps. */
  private static final int MOST_GAPS = 10_000;

  private static final int MOST_SENDERS = 3;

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

  public static Status of(TableContext context, Ledger ledger) {
    StatusCollector collector = new StatusCollector(ledger, context.settings().source());
    PresentSettings present = new PresentSettings(context.settings(), ledger);
    Timeline timeline = context.timeline();
    List<PeriodId> unfinished =
        Stream.concat(ledger.unfinished().stream(), ledger.settings().unchecked().stream())
            .distinct()
            .sorted()
            .toList();
    if (!unfinished.isEmpty() || !ledger.maintenance().unfinishedWork().isEmpty()) {
      collector.next.add("restate load");
    }
    List<Reporter.Status> parts =
        context.extensions().in(Reporter.class).stream()
            .flatMap(reporter -> reporter.status(context, ledger).stream())
            .toList();
    parts.forEach(part -> collector.next.addAll(part.next()));
    context.landing().scanIfSet(ledger).ifPresent(landing -> collector.lookAt(landing, present));
    List<MissingSender> senders = context.missingSenders(ledger);
    senders.stream()
        .filter(MissingSender::overdue)
        .limit(MOST_SENDERS)
        .forEach(sender -> collector.next.add(sender.remedy() + "  # if its rows will never come"));
    List<PeriodSummary> all = ledger.summaries();
    List<PeriodSummary> feed = timeline.withoutWithdrawnEnds(all);
    List<PeriodRange> gaps = timeline.gaps(feed);
    List<PeriodSummary> periods =
        all.stream()
            .filter(period -> !period.isWithdrawn() || !timeline.isFuture(period.processTime()))
            .toList();
    Long age =
        timeline
            .newestEnd(feed)
            .map(end -> Duration.between(end, context.clock().instant()).toSeconds())
            .orElse(null);
    Optional<SmallFiles> smallFiles = SmallFiles.of(ledger, context.settings(), periods);
    boolean hiddenFolder = context.folders().placed().exists();
    if (hiddenFolder) {
      collector.next.add("restate compact --all");
    } else if (smallFiles.filter(SmallFiles::mergeable).isPresent()) {
      collector.next.add("restate compact");
    }
    return new Status(
        context.settings().name(),
        periods.stream().mapToLong(PeriodSummary::rows).sum(),
        periods,
        collector.newestOf(gaps),
        gaps.stream().map(collector::counted).toList(),
        unfinished,
        collector.files,
        senders,
        age,
        periods.stream().mapToLong(PeriodSummary::dropped).sum(),
        periods.stream().mapToLong(PeriodSummary::duplicates).sum(),
        context.upstream().isPresent()
            ? 0
            : present.usableReadSpec().map(spec -> present.stalePeriods(spec).size()).orElse(0),
        periods.stream().mapToLong(PeriodSummary::expired).sum(),
        ledger.cutoffs(),
        ledger.maintenance().unfinishedWork().stream().map(Entry.MaintenanceIntent::kind).toList(),
        smallFiles.orElse(null),
        hiddenFolder,
        ledger.binding().isEmpty() ? List.of() : context.catalog().snippets(context.settings()),
        parts,
        List.copyOf(collector.next));
  }

  private List<PeriodId> newestOf(List<PeriodRange> gaps) {
    List<PeriodId> newest = new ArrayList<>();
    for (PeriodRange gap : Lists.reverse(gaps)) {
      Stream<PeriodId> missing = source.period().backwards(gap, source.nameZone());
      missing.limit(MOST_GAPS - newest.size()).forEach(newest::add);
    }
    return Lists.reverse(newest);
  }

  private Status.Gap counted(PeriodRange gap) {
    return new Status.Gap(gap.first(), gap.last(), source.period().count(gap, source.nameZone()));
  }

  private void lookAt(Landing landing, PresentSettings present) {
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
          add(file.name(), period.digits(), State.REFUSED, e.getMessage());
        }
      }
    }
    landing.unlisted().forEach((folder, why) -> add(folder, null, State.REFUSED, why.getMessage()));
    Set<String> refused = new HashSet<>();
    for (StrayFiles.Found found : landing.strays(present::usableReadSpec).found()) {
      String name = found.stray().file().name();
      refused.add(name);
      files.removeIf(pending -> pending.file().equals(name));
      add(name, found.digits().orElse(null), State.REFUSED, found.advice());
    }
    for (LandingFile file : landing.unfit()) {
      if (!refused.contains(file.name()) && !states.isSkipped(file)) {
        add(file.name(), null, State.UNMATCHED, "its name gives no process time");
      }
    }
  }

  private void lookAt(PeriodId period, LandingFile file, Optional<String> refusal) {
    FileStates.State state = states.of(period, file);
    if (state == FileStates.State.PENDING) {
      add(file.name(), period.digits(), State.PENDING, file.waitingFor().orElse(null));
    } else if (state == FileStates.State.CHANGED && !states.hasOnlyGrown(period, file)) {
      add(file.name(), period.digits(), State.CHANGED, "its bytes differ from those loaded");
      next.add("restate reprocess --process-time " + period);
    } else if (state.isLoadable() && refusal.isPresent()) {
      add(file.name(), period.digits(), State.REFUSED, refusal.get());
      next.add("restate load --process-time " + period + "  # once the refusal is mended");
    } else if (state.isLoadable()) {
      add(file.name(), period.digits(), State.NEW, null);
      next.add("restate load");
    }
  }

  private void add(String name, @Nullable String period, State state, @Nullable String reason) {
    files.add(new Status.FileStatus(name, period, state, reason));
  }
}
