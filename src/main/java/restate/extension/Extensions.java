package restate.extension;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.TableName;

/** The extensions of this build, in the order in which they are called. */
public record Extensions(List<Extension> all) {
  /** Returns the extensions that have this role. */
  public <R extends Extension> List<R> in(Class<R> role) {
    return all.stream().filter(role::isInstance).map(role::cast).toList();
  }

  /** Asks each extension that has the role, and joins their answers. */
  public <R extends Extension, T> List<T> collect(Class<R> role, Function<R, List<T>> question) {
    return in(role).stream().flatMap(extension -> question.apply(extension).stream()).toList();
  }

  public List<SettingsSection<?>> settings() {
    return all.stream().<SettingsSection<?>>map(Extension::settings).toList();
  }

  public List<LedgerExtension<?>> ledgers() {
    return all.stream()
        .<LedgerExtension<?>>flatMap(extension -> extension.ledger().stream())
        .toList();
  }

  public Optional<DerivedTable> derivedTable(String name, TableSettings table, Ledger ledger) {
    return collect(DerivedTable.Provider.class, one -> one.derivedTables(table, ledger)).stream()
        .filter(derived -> derived.name().equals(name))
        .findFirst();
  }

  public List<TableName> ownTables(TableSettings table, Ledger ledger) {
    return collect(Purgeable.class, extension -> extension.ownTables(table, ledger));
  }
}
