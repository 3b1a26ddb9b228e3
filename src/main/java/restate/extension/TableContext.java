package restate.extension;

import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import restate.archive.landing.LandingScanner;
import restate.config.Address;
import restate.config.TableSettings;
import restate.ledger.Ledger;
import restate.ledger.LedgerStore;
import restate.ledger.Timeline;
import restate.model.EventHour;
import restate.platform.Platform;
import restate.report.Progress;
import restate.storage.Location;
import restate.storage.TableFolders;
import restate.table.EventTable;
import restate.table.TableAccess;
import restate.table.TableCatalog;

/**
 * The parts from which a command on one table is wired. A command or an extension takes what its
 * own classes need, and keeps no reference to the context.
 *
 * @param otherCatalogs gives the catalogs of other kinds that the configuration can reach
 */
public record TableContext(
    TableFolders folders,
    TableCatalog catalog,
    Platform platform,
    Progress progress,
    Extensions extensions,
    Supplier<List<TableCatalog>> otherCatalogs) {

  public TableSettings settings() {
    return folders.settings();
  }

  public Clock clock() {
    return platform.clock();
  }

  public LedgerStore ledgers() {
    return new LedgerStore(folders, extensions.ledgers());
  }

  public LandingScanner landing() {
    return new LandingScanner(folders, platform);
  }

  public Timeline timeline() {
    return new Timeline(settings().source(), clock());
  }

  /** Opens a folder or a file that the configuration or the command line names. */
  public Location open(Address address) {
    return folders.storage().open(address);
  }

  /** Returns where the table's files come from, if that is not a landing folder. */
  public Optional<Upstream> upstream() {
    return extensions.in(Source.class).stream()
        .flatMap(source -> source.upstream(this).stream())
        .findFirst();
  }

  /** Returns the newest event hours, newest first, as far as an extension knows of them. */
  public List<RecentHour> recentHours(Ledger ledger) {
    return extensions.collect(Reporter.class, reporter -> reporter.recentHours(this, ledger));
  }

  /** Returns those of the recent hours that have low volume, with less work. */
  public List<EventHour> lowHours(Ledger ledger) {
    return extensions.collect(Reporter.class, reporter -> reporter.lowHours(this, ledger));
  }

  /** Returns the names of the feed's senders. */
  public List<String> senders(Ledger ledger) {
    return extensions.collect(Reporter.class, reporter -> reporter.senders(this, ledger));
  }

  /** Returns the senders whose rows are awaited, largest first. */
  public List<MissingSender> missingSenders(Ledger ledger) {
    return extensions.collect(Reporter.class, reporter -> reporter.missingSenders(this, ledger));
  }

  /** Opens the table to be read as it is. */
  public EventTable openTable(Ledger ledger) {
    return catalog.open(TableAccess.reading(folders, platform, ledger));
  }

  /** Returns the context of the same table with other settings. */
  public TableContext with(TableSettings other) {
    return new TableContext(
        new TableFolders(other, folders.storage()),
        catalog,
        platform,
        progress,
        extensions,
        otherCatalogs);
  }
}
