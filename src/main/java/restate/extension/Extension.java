package restate.extension;

import com.google.common.collect.Range;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.ledger.Findings;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.ErasedValues;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.TableName;
import restate.report.Remainder;
import restate.report.ReportSection;
import restate.report.RunReport;
import restate.table.EventTable;

/**
 * A feature that builds on the table without being part of it. Its folder holds its settings, SQL,
 * ledger entries, commands, status and report, and one line in {@code InstalledExtensions} adds it.
 * An extension overrides only the methods that it needs.
 */
public interface Extension {
  /** Returns the extension's name, which {@code verify} and {@code wait} print in their JSON. */
  String name();

  /** Returns the extension's key in the configuration, and the parser of that section. */
  SettingsSection<?> settings();

  /** Returns the extension's ledger entries, and the state that is built from them. */
  default Optional<LedgerExtension<?>> ledger() {
    return Optional.empty();
  }

  /** Returns new instances of its picocli commands. */
  default List<Object> commands() {
    return List.of();
  }

  /**
   * Returns the extension's follower for one writing command. Followers are called in the order in
   * which the extensions are listed.
   */
  default Optional<Follower> follower(TableContext workspace, Extensions all) {
    return Optional.empty();
  }

  /** Returns the source of the table's files, if this extension takes the place of landing. */
  default Optional<Upstream> upstream(TableContext workspace) {
    return Optional.empty();
  }

  /** Fails if the command must not run on this table. It is called whenever the lock is taken. */
  default void checkCommand(TableContext workspace, Ledger ledger, RunSpec command) {}

  /** Returns the tables that it has built, for other extensions to copy. It must not need Hive. */
  default List<DerivedTable> derivedTables(TableContext workspace, Ledger ledger) {
    return List.of();
  }

  /**
   * Records in the run's ledger whatever this extension would need in order to take over from the
   * table that the other ledger belongs to.
   */
  default void inherit(Ledger from, Run run) {}

  /** Returns the sections that it adds to every run's report, with their values when it is idle. */
  default List<ReportSection> emptyReport() {
    return List.of();
  }

  /** Is called after a run (but not a dry run) has ended, in any way, and released the lock. */
  default void afterRun(
      TableContext workspace, Extensions all, RunReport report, Instant started) {}

  /** Returns its part of {@code status}. It must not need Hive. */
  default Optional<Status> status(TableContext workspace, Ledger ledger, Extensions all) {
    return Optional.empty();
  }

  /**
   * Takes erased values out of what it wrote and no longer follows, once its follower has caught
   * up. Returns where these values may still be, which makes the command exit 6.
   */
  default List<Remainder> afterErasure(RunContext context, List<ErasedValues> erased) {
    return List.of();
  }

  /** Returns the Hive tables that it has ever filled from the table's rows. */
  default List<TableName> ownTables(TableContext workspace, Ledger ledger) {
    return List.of();
  }

  /** Returns its findings for {@code verify}. */
  default List<Discrepancy> audit(
      TableContext workspace, Ledger ledger, EventTable table, Extensions all, boolean deep) {
    return List.of();
  }

  /** Tries what it needs, for {@code doctor}. Returns what it found, unless it is not in use. */
  default Optional<Finding> diagnose(
      TableContext workspace, Ledger ledger, EventTable table, Extensions all) {
    return Optional.empty();
  }

  /** Returns what it knows of the newest event hours, newest first. It must not need Hive. */
  default List<RecentHour> recentHours(TableContext workspace, Ledger ledger, Extensions all) {
    return List.of();
  }

  /** Returns its reasons, if any, for readers to wait. It must not need Hive. */
  default List<Hold> holds(TableContext workspace, Ledger ledger) {
    return List.of();
  }

  /** Returns the first period that the extension has delivered only in part, if there is one. */
  default Optional<PeriodId> openPeriod(Ledger ledger) {
    return Optional.empty();
  }

  /**
   * Fails if it is unsafe for a ledger that is older than its table to adopt these landing files.
   */
  default void checkTakeOver(Ledger ledger, List<String> landingFiles) {}

  /** What {@code doctor} prints for an extension that has no fault. */
  record Finding(String message, boolean isWarning) {}

  /** An extension's part of {@code status}, with the commands that the user should run next. */
  record Status(ReportSection section, List<String> next) {}

  /**
   * A finding of {@code verify}, with the step that fixes it. A finding without a remedy is only a
   * note.
   *
   * @param subject the period that differs, or {@code all}
   * @param holdsReaders whether readers would get wrong rows, and the ledger alone does not show it
   */
  record Discrepancy(
      String subject, String message, @Nullable String remedy, boolean holdsReaders) {
    public Discrepancy(String subject, String message, @Nullable String remedy) {
      this(subject, message, remedy, false);
    }

    /**
     * Returns a finding that holds {@code wait} until the audit passes. The audit is repeated after
     * the command that the remedy names.
     */
    public static Discrepancy ofRows(String subject, String message, String remedy) {
      return new Discrepancy(subject, message, remedy, true);
    }

    /** Returns what the ledger keeps of it, if it holds readers. */
    public Optional<Findings.Finding> toFinding(String check, boolean deep, Ledger ledger) {
      if (!holdsReaders || remedy == null) {
        return Optional.empty();
      }
      PeriodId period = subject.equals("all") ? null : new PeriodId(subject);
      List<EventHour> hours =
          Optional.ofNullable(period)
              .flatMap(one -> ledger.period(one).current())
              .map(version -> List.copyOf(version.hours().keySet()))
              .orElse(null);
      return Optional.of(new Findings.Finding(check, period, hours, deep, null, remedy));
    }

    public static Discrepancy note(String message) {
      return new Discrepancy("all", message, null);
    }
  }

  /**
   * A range of event times that is not ready to be read.
   *
   * @param reason the name of the reason in JSON
   * @param periods the periods that cause the hold, if any
   * @param endsWithRun whether a run that is in progress will lift the hold when it ends
   */
  record Hold(
      String reason,
      Range<Instant> eventTimes,
      Optional<PeriodRange> periods,
      String message,
      boolean endsWithRun) {

    /** Returns a hold on the event times that are waiting for a period's rows. */
    public static Hold near(String reason, PeriodId period, TableSettings table, String message) {
      ZoneId zone = table.source().nameZone();
      return new Hold(
          reason,
          Range.closedOpen(
              period.start(zone).minus(table.watermarkDelay()),
              table.source().period().end(period, zone)),
          Optional.of(new PeriodRange(period, period)),
          message,
          false);
    }
  }
}
