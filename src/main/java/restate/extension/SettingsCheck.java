package restate.extension;

import java.util.Optional;
import org.slf4j.LoggerFactory;
import restate.config.Faults;
import restate.config.TableSettings;
import restate.error.Failure;
import restate.ledger.Ledger;
import restate.model.AddedColumns;
import restate.storage.HadoopStorage;
import restate.table.TableCatalog;
import restate.table.TablePlan;
import restate.table.TablePlan.Scope;

/**
 * Checks whether parsed settings fit together, as far as that shows without the table. {@code
 * validate}, {@code check} and {@code load} all come here, and so agree.
 */
public record SettingsCheck(TableSettings settings, TableCatalog catalog, Extensions extensions) {
  public SettingsCheck(TableContext context) {
    this(context.settings(), context.catalog(), context.extensions());
  }

  /** Adds the faults that any command would meet on a new table. It reads no folder. */
  public void addAll(Faults faults) {
    boolean hasColumns = !settings.columns().isEmpty() && !hasUpstream();
    TablePlan plan =
        new TablePlan(
            settings, Optional.empty(), AddedColumns.NONE, hasColumns, Scope.EVERY_COMMAND, faults);
    plan.check(() -> HadoopStorage.checkStateScheme(settings.state()), "state");
    run(plan);
  }

  /** Fails if a load would. The table is taken for a new one unless the ledger has it. */
  public void offline(Ledger ledger) {
    find(ledger, Scope.NEW_TABLE).throwIfAny();
  }

  /**
   * Does the same, but lets settings pass that could not have created the table, if it exists. Only
   * then is the catalog asked.
   */
  public void beforeLoad(Ledger ledger) {
    Faults faults = find(ledger, Scope.NEW_TABLE);
    if (!faults.isEmpty() && !(find(ledger, Scope.ANY_TABLE).isEmpty() && tableExists())) {
      faults.throwIfAny();
    }
  }

  /** Returns true if the files, and with them the event time, come from another table. */
  public boolean hasUpstream() {
    return extensions.in(Source.class).stream().anyMatch(one -> one.replacesLanding(settings));
  }

  private Faults find(Ledger ledger, Scope scope) {
    Faults faults = new Faults();
    AddedColumns added = ledger.settings().addedColumns();
    run(
        new TablePlan(
            settings, ledger.binding(), added, !settings.columns().isEmpty(), scope, faults));
    return faults;
  }

  private void run(TablePlan plan) {
    if (plan.checkSchema()) {
      catalog.check(plan);
      extensions.all().forEach(extension -> extension.check(plan));
    }
  }

  private boolean tableExists() {
    try {
      return catalog.describe(settings.name()).isPresent();
    } catch (Failure e) {
      LoggerFactory.getLogger(SettingsCheck.class).debug("Cannot look for the table", e);
      return false;
    }
  }
}
