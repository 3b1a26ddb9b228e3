package restate.command.expire;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.archive.Archive;
import restate.archive.RejectStore;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.config.IcebergSettings;
import restate.config.Retention;
import restate.config.TableSettings;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Timeline;
import restate.model.Grain;
import restate.model.PartitionSpec;
import restate.model.PeriodId;
import restate.read.redelivery.SampleStore;
import restate.read.unique.KeyStore;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.Expiry;

/** Advances the retention cut-offs in the ledger, and then removes whatever lies before them. */
public final class Expire {
  public static final RunSpec SPEC =
      RunSpec.changingTable("expire").finishingItself(Entry.ExpiryIntent.KIND);

  private final Run run;

  private final Archive archive;
  private final RejectStore rejectStore;

  private final Ledger ledger;

  private final RetentionCutoffs cutoffs;
  private final Set<PeriodId> spared = new TreeSet<>();

  private Expire(RunContext context, RetentionCutoffs cutoffs) {
    this.run = context.run();

    this.archive = context.files().archive();

    this.rejectStore = context.files().rejects();
    this.ledger = run.ledger();

    this.cutoffs = cutoffs;
  }

  public static void perform(RunContext context) {
    Run run = context.run();

    context.followers().forEach(follower -> follower.beforeExpiry(context));
    context.replacer().finishInterrupted();
    boolean hasSnapshots = run.settings().section(IcebergSettings.class).isPresent();
    if (!hasSnapshots && !run.settings().retention().isSet()) {
      run.report().warn("No retention is set. For example: retention: {archive: 30d, table: 400d}");
    }
    RetentionCutoffs cutoffs = run.ledger().cutoffs().raisedTo(due(run));
    if (hasSnapshots || !cutoffs.equals(RetentionCutoffs.NONE)) {
      run.report().detail(new Expire(context, cutoffs).remove());
    }
  }

  /** Removes what an interrupted run left before the retention cut-offs. */
  public static void finish(RunContext context) {
    new Expire(context, context.run().ledger().cutoffs()).remove();
  }

  /**
   * Computes the cut-offs, measured back from the newest period or the clock, whichever is earlier.
   * That way neither a dead feed nor a misnamed file empties the table. Only whole partitions
   * expire.
   */
  private static RetentionCutoffs due(Run run) {
    TableSettings settings = run.settings();
    Timeline timeline = new Timeline(settings.source(), run.platform().clock());
    List<PeriodSummary> periods = timeline.periods(run.ledger());
    Optional<PeriodId> newest = NewestPeriod.among(periods, timeline::isFuture);
    List<PeriodId> outliers =
        periods.stream()
            .map(PeriodSummary::processTime)
            .filter(period -> newest.map(found -> period.compareTo(found) > 0).orElse(true))
            .toList();
    if (!outliers.isEmpty() && settings.retention().isSet()) {
      run.report()
          .warn(
              "Retention is not measured from "
                  + Wording.some(outliers)
                  + ", which may be misnamed. To withdraw such a period: restate reprocess --process-time "
                  + outliers.get(0)
                  + " --empty");
    }
    if (newest.isEmpty()) {
      return RetentionCutoffs.NONE;
    }
    ZoneId zone = settings.source().nameZone();
    Instant from = Collections.min(List.of(timeline.clock().instant(), newest.get().start(zone)));
    Grain grain = run.ledger().grain();
    PartitionSpec keys =
        run.ledger().binding().map(Entry.Bound::keys).orElse(PartitionSpec.of(grain));
    Function<Optional<Duration>, Optional<Instant>> back =
        kept -> kept.map(from::minus).filter(time -> time.atZone(ZoneOffset.UTC).getYear() > 1);
    Retention retention = settings.retention();
    Function<Instant, PeriodId> period = time -> settings.source().period().containing(time, zone);
    return new RetentionCutoffs(
        back.apply(retention.table())
            .map(time -> keys.roundDown(grain.hourAt(grain.index(time)), grain))
            .orElse(null),
        back.apply(retention.archive()).map(period).orElse(null),
        back.apply(retention.rejects()).map(period).orElse(null));
  }

  @CanIgnoreReturnValue
  private ExpiryResult remove() {
    long before = expiredRows();
    List<Location> folders = folders();
    List<FileEntry> files =
        Stream.concat(folders.stream().flatMap(folder -> folder.list().stream()), skipped())
            .toList();
    Expiry expiry;
    try (Transaction transaction = run.fenceAndBegin()) {
      expiry = run.table().newExpiry(transaction, cutoffs);
      boolean resumed = ledger.maintenance().unfinished(Entry.ExpiryIntent.class).isPresent();
      boolean isNew =
          !cutoffs.equals(ledger.cutoffs()) || (!resumed && !(expiry.isEmpty() && files.isEmpty()));
      if (isNew || resumed) {
        Runnable recordIntent =
            isNew ? () -> run.record(new Entry.ExpiryIntent(run.stamp(), cutoffs)) : () -> {};
        transaction.publish("what has expired", recordIntent, expiry.change());
        run.unlessDryRun(
            () -> {
              run.checkLock();
              files.forEach(file -> file.location().delete());
              folders.forEach(Folders::removeEmpty);
              SampleStore.of(archive).forgetAll(period -> !cutoffs.keepsFilesOf(period));
            });
        run.record(new Entry.Finished(Entry.ExpiryIntent.KIND));
      }
    }
    return new ExpiryResult(
        cutoffs,
        expiredRows() - before,
        expiry.partitions(),
        expiry.rejectPeriods(),
        expiry.snapshots(),
        files.size(),
        files.stream().mapToLong(FileEntry::size).sum(),
        List.copyOf(spared));
  }

  /**
   * Returns the expired folders. It spares the files of an unfinished period, which is rebuilt from
   * them, and the rejects that explain a standing refusal.
   */
  private List<Location> folders() {
    Set<PeriodId> unfinished = Set.copyOf(ledger.unfinished());
    Map<PeriodId, Location> files =
        Maps.filterKeys(archive.folders(), period -> !cutoffs.keepsFilesOf(period));
    Map<PeriodId, Location> rejects =
        Maps.filterKeys(rejectStore.folders(), period -> !cutoffs.keepsRejectsOf(period));
    List<Location> folders = new ArrayList<>(sparing(files, unfinished::contains));
    folders.addAll(
        sparing(
            rejects, period -> unfinished.contains(period) || ledger.refusal(period).isPresent()));
    PeriodId oldest = cutoffs.archive();
    if (oldest != null) {
      // The oldest periods that can still be read are compared with the keys of those before them.
      KeyStore keys = KeyStore.readOnly(run.folders().state());
      // With keep: last, those are in turn checked against the periods before them.
      int windows = run.settings().shaping().keepsLast() ? 2 : 1;
      Duration reach = ledger.settings().longestWindow().multipliedBy(windows).plusDays(1);
      folders.addAll(keys.foldersBefore(oldest.start().minus(reach)));
    }
    return folders;
  }

  private Collection<Location> sparing(
      Map<PeriodId, Location> folders, Predicate<PeriodId> isNeeded) {
    folders.keySet().stream().filter(isNeeded).forEach(spared::add);
    return Maps.filterKeys(folders, period -> !isNeeded.test(period)).values();
  }

  /** Returns the expired skipped files. They have no period, so the time of the skip decides. */
  private Stream<FileEntry> skipped() {
    PeriodId floor = cutoffs.archive();
    if (floor == null) {
      return Stream.empty();
    }
    long start = floor.start(run.settings().source().nameZone()).toEpochMilli();
    return archive.skipped().stream().filter(file -> file.modified() < start);
  }

  private long expiredRows() {
    return ledger.summaries().stream().mapToLong(PeriodSummary::expired).sum();
  }
}
