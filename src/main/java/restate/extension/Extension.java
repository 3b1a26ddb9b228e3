package restate.extension;

import com.google.common.collect.Range;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.config.SettingsSection;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.PeriodRange;
import restate.model.ProcessTime;
import restate.report.ReportSection;
import restate.report.RunReport;
import restate.table.HiveTable;
import restate.table.Workspace;

/**
 * A feature that builds on the table without being part of it. Its folder holds its settings, SQL,
 * ledger entries, commands, status and report, and one line in {@code InstalledExtensions} adds it.
 * It overrides the methods that it needs.
 */
public interface Extension {
  /** Returns its name, which {@code verify} and {@code wait} give in their JSON. */
  String name();

  /** Returns its key in the configuration, with the way to read it. */
  SettingsSection<?> settings();

  /** Returns its ledger entries, and the state that they add up to. */
  default Optional<LedgerExtension<?>> ledger() {
    return Optional.empty();
  }

  /** Returns new instances of its picocli commands. */
  default List<Object> commands() {
    return List.of();
  }

  /** Returns its part in one writing command. Followers are called in the order of the list. */
  default Optional<Follower> follower(Workspace workspace, Extensions all) {
    return Optional.empty();
  }

  /** Returns the fields that it has in every run's report, as they are if it does nothing. */
  default List<ReportSection> emptyReport() {
    return List.of();
  }

  /**
   * Is called when a real run on the table is over and has let go of the lock, however it ended.
   */
  default void afterRun(Workspace workspace, RunReport report, Instant started) {}

  /** Returns its part of {@code status}. It must not need Hive. */
  default Optional<Status> status(Workspace workspace, Ledger ledger) {
    return Optional.empty();
  }

  /** Returns its findings for {@code verify}. */
  default List<Discrepancy> audit(
      Workspace workspace, Ledger ledger, HiveTable table, boolean deep) {
    return List.of();
  }

  /** Returns the reasons that it has for readers to wait. It must not need Hive. */
  default List<Hold> holds(Workspace workspace, Ledger ledger) {
    return List.of();
  }

  /** Returns the first period of which it has delivered only the start, if there is one. */
  default Optional<ProcessTime> openPeriod(Ledger ledger) {
    return Optional.empty();
  }

  /** Fails if a ledger that is older than its table must not adopt these landing files. */
  default void checkTakeOver(Ledger ledger, List<String> landingFiles) {}

  /** An extension's part of {@code status}, with the commands that it calls for. */
  record Status(ReportSection section, List<String> next) {}

  /**
   * A finding of {@code verify}, with the step that mends it. One without such a step is only a
   * note.
   */
  record Discrepancy(String subject, String message, @Nullable String remedy) {
    public static Discrepancy note(String message) {
      return new Discrepancy("all", message, null);
    }
  }

  /**
   * Event times that are not ready to be read.
   *
   * @param reason the word for it in JSON
   * @param periods those that it is about, if it is about any
   * @param endsWithRun whether a run that is under way will lift it when it ends
   */
  record Hold(
      String reason,
      Range<Instant> eventTimes,
      Optional<PeriodRange> periods,
      String message,
      boolean endsWithRun) {}
}
