package restate.extension;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import restate.config.SettingsSection;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.PeriodId;
import restate.model.TableName;

/** The extensions of this build, in the order in which they are called. */
public record Extensions(List<Extension> all) {
  public List<SettingsSection<?>> settings() {
    return all.stream().<SettingsSection<?>>map(Extension::settings).toList();
  }

  public List<LedgerExtension<?>> ledgers() {
    return all.stream()
        .map(Extension::ledger)
        .<LedgerExtension<?>>flatMap(Optional::stream)
        .toList();
  }

  public Optional<Upstream> upstream(TableContext workspace) {
    return all.stream().flatMap(extension -> extension.upstream(workspace).stream()).findFirst();
  }

  public Optional<DerivedTable> derivedTable(String name, TableContext workspace, Ledger ledger) {
    return all.stream()
        .flatMap(extension -> extension.derivedTables(workspace, ledger).stream())
        .filter(table -> table.name().equals(name))
        .findFirst();
  }

  public List<Extension.Hold> holds(TableContext workspace, Ledger ledger) {
    return all.stream().flatMap(extension -> extension.holds(workspace, ledger).stream()).toList();
  }

  public Optional<PeriodId> openPeriod(Ledger ledger) {
    return all.stream()
        .flatMap(extension -> extension.openPeriod(ledger).stream())
        .min(Comparator.naturalOrder());
  }

  public List<RecentHour> recentHours(TableContext workspace, Ledger ledger) {
    return all.stream()
        .flatMap(extension -> extension.recentHours(workspace, ledger, this).stream())
        .toList();
  }

  public List<TableName> ownTables(TableContext workspace, Ledger ledger) {
    return all.stream()
        .flatMap(extension -> extension.ownTables(workspace, ledger).stream())
        .toList();
  }
}
