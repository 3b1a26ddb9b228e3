package restate.extension;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import restate.ledger.Ledger;
import restate.model.EventHour;
import restate.report.ReportSection;
import restate.report.RunReport;

/** An extension that tells users or other systems about the table. It never opens the table. */
public interface Reporter extends Extension {
  /** An extension's part of {@code status}, with the commands that the user should run next. */
  record Status(ReportSection section, List<String> next) {
    /** Returns the part of an extension that the table does not use. */
    public static Status absent(String field) {
      return new Status(ReportSection.absent(field), List.of());
    }
  }

  /** Returns the sections that it adds to every run's report, with their values when it is idle. */
  default List<ReportSection> emptyReport() {
    return List.of();
  }

  default Optional<Status> status(TableContext context, Ledger ledger) {
    return Optional.empty();
  }

  /** Returns what it knows of the newest event hours, newest first. */
  default List<RecentHour> recentHours(TableContext context, Ledger ledger) {
    return List.of();
  }

  /** Returns those of the {@link #recentHours} that have low volume, with less work. */
  default List<EventHour> lowHours(TableContext context, Ledger ledger) {
    return List.of();
  }

  /** Returns the names of the feed's senders. */
  default List<String> senders(TableContext context, Ledger ledger) {
    return List.of();
  }

  /** Returns the senders whose rows are awaited, largest first. */
  default List<MissingSender> missingSenders(TableContext context, Ledger ledger) {
    return List.of();
  }

  /** Is called after a run (but not a dry run) has ended, in any way, and released the lock. */
  default void afterRun(TableContext context, RunSpec spec, RunReport report, Instant started) {}

  /** Is called when {@code verify}, which holds the lock, has recorded other findings. */
  default void afterVerify(TableContext context, Ledger ledger) {}
}
