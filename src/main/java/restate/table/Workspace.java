package restate.table;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.commit.Platform;
import restate.config.TableSettings;
import restate.hive.Connector;
import restate.input.landing.Landing;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.ledger.PeriodSummary;
import restate.model.MaskKey;
import restate.model.PeriodRange;
import restate.model.ProcessTime;
import restate.model.ReadSpec;
import restate.report.Progress;
import restate.stage.task.TaskRunner;
import restate.stage.yarn.JobDefinition;
import restate.stage.yarn.YarnTaskRunner;
import restate.storage.Checksum;
import restate.storage.Location;
import restate.storage.Storage;

/** One table's settings, with access to its folders and its server. */
public record Workspace(
    TableSettings settings,
    Storage storage,
    Connector connector,
    Platform platform,
    Progress progress,
    List<LedgerExtension<?>> ledgerExtensions) {
  public Clock clock() {
    return platform.clock();
  }

  public Workspace with(TableSettings other) {
    return new Workspace(other, storage, connector, platform, progress, ledgerExtensions);
  }

  public Location state() {
    return storage.openState(settings.state());
  }

  public Location staging() {
    return storage.open(settings.staging());
  }

  /** Returns the start of the names of this table's folders in staging, which tables may share. */
  String stagingPrefix() {
    return Checksum.of(settings.name() + " " + state().uri()).substring(0, 12) + "-";
  }

  /**
   * Returns what runs the tasks of {@code read-on: yarn}, if that is set.
   *
   * @param lockCheck checks the table's lock, if the caller is a run that writes
   */
  public Optional<TaskRunner> taskRunner(Optional<Runnable> lockCheck) {
    return settings
        .yarn()
        .map(
            yarn ->
                new YarnTaskRunner(
                    new JobDefinition(
                        settings.name(),
                        yarn,
                        settings.shaping().maskKey(),
                        Stream.concat(
                                Stream.of(settings.state(), settings.staging()),
                                settings.landing().stream())
                            .toList(),
                        "restate-" + stagingPrefix() + "job"),
                    () -> staging().child(stagingPrefix() + "job-" + platform.randomId()),
                    () -> staging().child("yarn-" + stagingPrefix() + "jars"),
                    lockCheck,
                    progress));
  }

  public Optional<Location> landing() {
    return settings.landing().map(storage::open);
  }

  /** Lists the landing folder as it is now. */
  public Landing scanLanding(Ledger ledger) {
    return Landing.scan(
        storage.open(settings.requireLanding()), settings.source(), ledger, clock().instant());
  }

  /**
   * Lists the landing folder for loading. It sleeps briefly first if a file may be half written.
   */
  public Landing awaitAndScanLanding(Ledger ledger) {
    Landing first = scanLanding(ledger);
    if (first.doubtfulFor().isZero()) {
      return first;
    }
    platform.sleep(first.doubtfulFor().plusMillis(1));
    return scanLanding(ledger);
  }

  /** Lists the landing folder if one is set, for the commands that can do without it. */
  public Optional<Landing> scanLandingIfSet(Ledger ledger) {
    return settings.landing().map(address -> scanLanding(ledger));
  }

  /** Returns true if the period starts over a day from now, which no time zone can explain. */
  public boolean isFuture(ProcessTime period) {
    return period
        .start()
        .toInstant(ZoneOffset.UTC)
        .isAfter(clock().instant().plus(Duration.ofDays(1)));
  }

  /**
   * Returns the loaded periods, without withdrawn ones that are isolated at either end or lie in
   * the future. So withdrawing a period that was named by mistake closes the gaps that it opened.
   */
  public List<PeriodSummary> periods(Ledger ledger) {
    return withoutWithdrawnEnds(ledger.summaries());
  }

  public List<PeriodSummary> withoutWithdrawnEnds(List<PeriodSummary> all) {
    if (all.isEmpty()) {
      return all;
    }
    int first = Math.max(Iterables.indexOf(all, period -> !period.isWithdrawn()), 0);
    int last = all.size() - 1;
    while (last > first && all.get(last).isWithdrawn()) {
      last--;
    }
    while (first > 0 && hasNoGapAfter(all, first - 1)) {
      first--;
    }
    while (last + 1 < all.size() && hasNoGapAfter(all, last)) {
      last++;
    }
    while (last >= first && all.get(last).isWithdrawn() && isFuture(all.get(last).processTime())) {
      last--;
    }
    return all.subList(first, last + 1);
  }

  /** Returns the gaps between these periods. */
  public List<PeriodRange> gaps(List<PeriodSummary> periods) {
    return settings
        .source()
        .period()
        .missing(
            Lists.transform(periods, PeriodSummary::processTime), settings.source().nameZone());
  }

  /** Returns the end of the newest of these periods, ignoring any that lie in the future. */
  public Optional<Instant> newestEnd(List<PeriodSummary> periods) {
    return Lists.reverse(periods).stream()
        .map(PeriodSummary::processTime)
        .filter(period -> !isFuture(period))
        .findFirst()
        .map(newest -> settings.source().period().end(newest, settings.source().nameZone()));
  }

  /** Opens the ledger for reading. */
  public Ledger ledger() {
    return checked(Ledger.open(state(), ledgerExtensions));
  }

  /** Opens the ledger by reading all of its entries, without using a checkpoint. */
  public Ledger wholeLedger() {
    return checked(Ledger.openWhole(state(), ledgerExtensions));
  }

  /** Fails if columns are masked, unless the environment has the key that the ledger knows. */
  public void checkMaskKey(Ledger ledger) {
    if (!settings.shaping().rules().masked().isEmpty()) {
      MaskKey.require(
          settings.shaping().maskKey(),
          ledger
              .readSpecs()
              .flatMap(readSpec -> Stream.ofNullable(readSpec.shaping().maskKey()))
              .findFirst()
              .orElse(null));
    }
  }

  /** Returns the read spec that a load would use, as far as that is known without Hive. */
  public Optional<ReadSpec> offlineReadSpec(Ledger ledger) {
    return Optional.of(settings.columns())
        .filter(columns -> !columns.isEmpty())
        .or(
            () ->
                Lists.reverse(ledger.readSpecs().map(ReadSpec::columns).toList()).stream()
                    .max(Comparator.comparing(List::size)))
        .map(columns -> settings.readSpec(columns).continuing(ledger.readSpecs().toList()));
  }

  /** Returns the periods that were last read with other settings, and can be read again. */
  public List<ProcessTime> stalePeriods(Ledger ledger, ReadSpec present) {
    return ledger.summaries().stream()
        .filter(ledger.settings().isStale(present, settings.shaping().unique()))
        .map(PeriodSummary::processTime)
        .filter(ledger.cutoffs()::keepsFilesOf)
        .toList();
  }

  private boolean hasNoGapAfter(List<PeriodSummary> periods, int at) {
    return gaps(periods.subList(at, at + 2)).isEmpty();
  }

  /** Returns the ledger, or fails if it was begun for another table, period or grain. */
  @CanIgnoreReturnValue
  public Ledger checked(Ledger ledger) {
    Ownership.checkSettings(settings, ledger);
    return ledger;
  }
}
