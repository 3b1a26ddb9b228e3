package restate.ledger;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Locale;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.LayoutName;
import restate.storage.Location;
import restate.storage.TableFolders;

/** Opens one table's ledger, and fails if that was begun for another table, period or grain. */
public record LedgerStore(TableFolders folders, List<LedgerExtension<?>> extensions) {
  public Ledger open() {
    return check(Ledger.open(folders.state(), extensions));
  }

  /** Returns the folder in which each new entry appears as a file. */
  public Location folder() {
    return folders.state().child(LedgerFiles.FOLDER);
  }

  /** Opens the ledger by reading all of its entries, without using a checkpoint. */
  public Ledger openWhole() {
    return check(Ledger.openWhole(folders.state(), extensions));
  }

  /** Returns the ledger, or fails if it does not fit the settings. */
  @CanIgnoreReturnValue
  public Ledger check(Ledger ledger) {
    ledger.binding().ifPresent(bound -> check(folders.settings(), bound));
    return ledger;
  }

  private static void check(TableSettings settings, Entry.Bound bound) {
    if (!bound.table().equals(settings.name())) {
      throw new Failure(
          ErrorCode.WRONG_LEDGER,
          String.format(
              Locale.ROOT,
              "The ledger in %s belongs to %s, not to %s.\nGive each table its own state folder.",
              settings.state(),
              bound.table(),
              settings.name()));
    }
    if ((bound.layout() == LayoutName.ICEBERG) != settings.isIceberg()) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          String.format(
              Locale.ROOT,
              "The ledger in %s belongs to a table with layout: %s, which cannot change.\nSet layout"
                  + " back, or give the new table its own state folder%s",
              settings.state(),
              bound.layout(),
              settings.isIceberg()
                  ? ", and fill it: restate adopt --from-table " + bound.table()
                  : "."));
    }
    if (!bound.period().equals(settings.source().period())
        || settings.grain().filter(grain -> grain != bound.grain()).isPresent()) {
      throw new Failure(
          ErrorCode.CONFIG,
          String.format(
              Locale.ROOT,
              "%s was loaded with source.period: %s and grain: %s, which cannot change.\nSet them"
                  + " back, or load into a new table.",
              bound.table(),
              bound.period(),
              bound.grain()));
    }
  }
}
