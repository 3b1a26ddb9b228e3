package restate.command.erase;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import restate.archive.door.PeriodFiles;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.report.Remainder;
import restate.storage.FileEntry;

/**
 * An erased column that the table does not have, so that only the archive can tell whose a row is.
 */
record UnstoredColumn(String name, Ledger ledger, PeriodFiles files) {
  /** Returns the periods whose rows could not be searched, if there are any. */
  Optional<Remainder> unsearched() {
    List<PeriodId> periods =
        ledger.periods(Optional.empty()).stream()
            .filter(period -> ledger.rows(period) > 0)
            .filter(period -> ledger.period(period).current().filter(this::isArchived).isEmpty())
            .toList();
    return periods.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Remainder(
                "The person's rows in "
                    + Wording.some(periods)
                    + ", since the archive lacks their files and the table does not store "
                    + Wording.printable(name),
                "you erase by a column that is stored"));
  }

  /** Returns those of the files in no partition that were written before the rows were erased. */
  static Optional<Remainder> inOrphans(String name, List<FileEntry> orphans, Instant erased) {
    // The ledger has a run's start in whole seconds.
    List<String> paths =
        orphans.stream()
            .filter(file -> file.modified() < erased.plusSeconds(1).toEpochMilli())
            .map(file -> Wording.printable(file.location().toString()))
            .toList();
    return paths.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Remainder(
                "Any rows of the person in "
                    + Wording.some(paths)
                    + ", which no query reads, since the table does not store "
                    + Wording.printable(name),
                "those files are deleted"));
  }

  private boolean isArchived(Version version) {
    return files.canReplay(version) && version.file(Version.RECOVERED_ROWS).isEmpty();
  }
}
