package restate.extension.mirror;

import com.google.common.collect.Sets;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.archive.erasure.SubsetWriter;
import restate.archive.privacy.TablePrivacy;
import restate.command.erase.Erase;
import restate.command.load.Concealment;
import restate.command.load.SkipSenders;
import restate.commit.Run;
import restate.commit.replace.FileSelector;
import restate.commit.replace.PeriodReplacer;
import restate.config.Address;
import restate.config.ShapingSettings;
import restate.error.Wording;
import restate.extension.Extensions;
import restate.extension.RunContext;
import restate.extension.Source;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.PrivacyHistory;
import restate.ledger.Version;
import restate.model.AddedColumns;
import restate.model.ErasedValues;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.PrivacyRules;

/**
 * Brings a mirror's periods to the primary's committed versions. Each goes through the same
 * transaction as any load, so a kill at any step is finished from the mirror's own archive.
 */
final class MirrorLoad implements FileSelector {
  private final Run run;
  private final PrimaryUpstream upstream;
  private final Extensions extensions;
  private final PeriodFiles files;
  private final PeriodReplacer replacer;

  private final boolean repairs;
  private final Runnable finishErasure;
  private final Runnable conceal;
  private final SubsetWriter subset;
  private MirrorPlan plan;

  /** Finishes what was interrupted, which needs no primary, and then reads the primary. */
  private MirrorLoad(RunContext context, Address address, boolean repairs) {
    this.run = context.run();
    this.upstream = PrimaryUpstream.at(context.tableContext(), address);
    this.extensions = context.extensions();
    this.files = context.files();
    this.replacer = context.replacer();

    this.repairs = repairs;
    this.finishErasure = () -> Erase.finish(context);
    this.conceal = () -> Concealment.perform(context, Optional.empty());
    ShapingSettings shaping = context.settings().shaping();
    this.subset =
        new SubsetWriter(
            files.archive(), shaping.rules().drop(), context.table()::shape, shaping.maskKey());
    replacer.finishInterrupted();
    this.plan = readPrimary();
  }

  static void catchUp(RunContext context, Address primary, Optional<PeriodRange> range) {
    MirrorLoad load = new MirrorLoad(context, primary, false);
    load.copy(
        load.plan.behind().stream()
            .filter(period -> PeriodRange.allows(range, period.digits()))
            .toList());
  }

  /** Replaces these periods even if the ledgers agree on them. */
  static void repair(RunContext context, Address primary, PeriodRange range) {
    MirrorLoad load = new MirrorLoad(context, primary, true);
    load.copy(load.plan.primary().periodsIn(range));
  }

  @Override
  public Optional<PeriodRequest> selectAndArchive(PeriodId period) {
    return plan.wanted(period)
        .filter(any -> repairs || plan.isBehind(period))
        .map(theirs -> new VersionCopier(plan, theirs, files, subset).copy());
  }

  @Override
  public boolean mayBeAskedEarly() {
    return true;
  }

  @Override
  public void refresh() {
    plan = readPrimary();
  }

  private void copy(List<PeriodId> periods) {
    List<PeriodId> known = List.copyOf(run.ledger().periods(Optional.empty()));
    List<PeriodId> failed = periods.stream().filter(run.report()::hasFailed).toList();
    replacer.replace(periods.stream().filter(period -> !failed.contains(period)).toList(), this);
    // Recovery after a gap in the lock may have mended such a period, and withdrawn its failure.
    replacer.replace(
        failed.stream().filter(period -> !run.report().hasFailed(period)).toList(), this);
    if (Concealment.isDue(run.ledger())) {
      conceal.run();
    }
    if (!new SubsetArchive(run, files, subset).clean(plan, known)) {
      return;
    }
    MirrorState state = MirrorState.of(run.ledger()).orElseThrow();
    MirrorState.Copied before = state.copied();
    if (before == null
        || !state.due().isEmpty()
        || !before.equals(plan.progress(before.ownRun()))
        || run.ledger().scans().hasVersionsAfter(before.ownRun())) {
      state.reaching(plan.progress(run.stamp().number()), plan.stillSkipped()).recordIn(run);
    }
    List<PeriodId> unfinished = plan.source().unfinished();
    if (!unfinished.isEmpty()) {
      run.report()
          .warn(
              "The primary is in the middle of changing "
                  + Wording.some(unfinished)
                  + ". The mirror follows once that is committed.");
    }
    List<PeriodId> extra = plan.onlyInMirror();
    if (!extra.isEmpty()) {
      run.report()
          .warn(
              "The primary does not have "
                  + Wording.some(extra)
                  + ", which the mirror keeps. See: restate verify");
    }
  }

  /** Reads the primary, and records what it has seen before anything is copied. */
  private MirrorPlan readPrimary() {
    MirrorPlan found = upstream.readPlan(run.ledger());
    MirrorFit.check(run.settings(), found.primary());
    Succession.beginning(found).ifPresent(Succession::check);
    if (!MirrorState.of(run.ledger()).equals(Optional.of(found.state()))) {
      begin(run, extensions, found);
    }
    PrivacyRules rules = found.primary().privacyRules();
    if (!PrivacyHistory.isRecorded(run.ledger(), rules)) {
      run.record(TablePrivacy.changedTo(rules, run.ledger()));
    }
    AddedColumns own = run.ledger().settings().addedColumns();
    AddedColumns added = own.plus(found.source().settings().addedColumns());
    if (!added.equals(own)) {
      run.table().definition().checkLedger();
      run.record(new Entry.Columns(added));
      run.table().close();
    }
    List<ErasedValues> erasures = found.newErasures();
    if (!erasures.isEmpty()) {
      run.table().definition().checkLedger();
      erasures.forEach(values -> run.record(new Entry.ErasureIntent(run.stamp(), values)));
      finishErasure.run();
    }
    return found;
  }

  /** Records what a promotion will need besides the periods, and then the mirror's new state. */
  static void begin(Run run, Extensions extensions, MirrorPlan plan) {
    plan.source().since().ifPresent(first -> inheritSince(run, first));
    extensions.in(Source.class).forEach(source -> source.inherit(plan.source(), run));
    plan.source().files().allSkipped().forEach((name, sums) -> inheritSkips(run, name, sums));
    plan.source()
        .senderSkips()
        .forEach(skip -> SkipSenders.record(run, skip.subject(), skip.after()));
    plan.source()
        .files()
        .takenBeyond(run.ledger().files())
        .asMap()
        .forEach((period, taken) -> inheritCopies(run, plan, period, taken));
    plan.state().awaiting(plan.behind(), run.ledger()).recordIn(run);
  }

  /** A promoted mirror must leave the other job's landing files alone, as its primary did. */
  private static void inheritSince(Run run, PeriodId first) {
    Ledger ledger = run.ledger();
    if (ledger.since().isEmpty() && ledger.periods(Optional.empty()).lower(first) == null) {
      // The entry would pass for the adoption of a table that has another job's rows.
      run.table().definition().stored();
      run.record(new Entry.Since(first));
    }
  }

  private static void inheritSkips(Run run, String name, Set<String> checksums) {
    for (String sum :
        Sets.difference(checksums, run.ledger().files().skipped(name)).immutableCopy()) {
      FileFingerprint file = new FileFingerprint(name, sum, 0, 0);
      run.record(new Entry.Skip(run.stamp(), file, "It was skipped on the primary."));
    }
  }

  /**
   * Records the landing files that the primary left out as copies, since the mirror may never see
   * their originals. A copy waits while the mirror has yet to load a period that has all its
   * originals, because until then the copy may be the only source of those rows.
   */
  private static void inheritCopies(
      Run run, MirrorPlan plan, PeriodId period, Collection<FileFingerprint> taken) {
    PeriodHistory history = plan.source().period(period);
    List<FileFingerprint> copies =
        taken.stream().filter(file -> !history.taken().containsKey(file.name())).toList();
    if (!copies.isEmpty() && (!plan.isBehind(period) || hasLostFile(history))) {
      run.record(new Entry.Copies(period, copies));
    }
  }

  private static boolean hasLostFile(PeriodHistory history) {
    List<Version.SourceFile> kept = history.current().map(Version::files).orElse(List.of());
    return history.files().anyMatch(file -> kept.stream().noneMatch(file::hasSameBytes));
  }
}
