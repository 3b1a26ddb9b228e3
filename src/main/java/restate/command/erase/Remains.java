package restate.command.erase;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import restate.error.Wording;
import restate.extension.Purgeable;
import restate.extension.RunContext;
import restate.format.catalog.Formats;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.ErasedValues;
import restate.model.TableName;
import restate.report.Remainder;
import restate.table.EventTable;

/**
 * The last step of an erasure, once the extensions have followed. It cleans what neither the table
 * nor the configuration leads to, and names whatever restate wrote that may still have a value.
 */
final class Remains {
  private Remains() {}

  /**
   * Returns what remains. A dry run cleans nothing, and names only what it can tell beforehand.
   *
   * @param request the values to answer for, or empty for all that were ever erased
   * @param inLanding the landing files that have a value
   */
  static List<Remainder> cleanAndList(
      RunContext context, Optional<ErasedValues> request, List<String> inLanding) {
    Ledger ledger = context.run().ledger();
    List<ErasedValues> values = request.map(List::of).orElseGet(ledger.erasures()::values);
    List<Remainder> remains = new ArrayList<>();
    List<TableName> derived = new ArrayList<>();
    for (Purgeable extension : context.extensions().in(Purgeable.class)) {
      remains.addAll(extension.purgeErased(context, values));
      derived.addAll(extension.ownTables(context.settings(), ledger));
    }
    if (!context.run().report().isDryRun()) {
      EventTable table = context.table();
      if (table.exists()) {
        OrphanCleaner cleaner =
            new OrphanCleaner(
                table.definition().storedShape(),
                ledger.erasures().values(),
                context.run().deleter(),
                new ArrayList<>(),
                new ArrayList<>());
        Optional<Instant> replaced = lastReplaced(context, request.isPresent());
        remains.addAll(table.oldFiles().clean(derived, replaced, cleaner));
        remains.addAll(cleaner.remains());
        for (ErasedValues one : values) {
          replaced
              .filter(any -> cleaner.shape().indexOf(one.column()) < 0)
              .flatMap(time -> UnstoredColumn.inOrphans(one.column(), cleaner.orphans(), time))
              .ifPresent(remains::add);
        }
      }
      new SharedFields(ledger, context.files(), values).find().ifPresent(remains::add);
      if (ledger.erasures().mustKeep(values)) {
        remains.add(
            new Remainder(
                "A file's name, a rule of source.drop, a column's sql or a rollup's definition, in the ledger",
                "you load a new table under other names and rules, and delete this state folder"));
      }
    }
    List<String> landed =
        inLanding.stream().filter(name -> Formats.isLanded(name.replaceFirst(".*/", ""))).toList();
    if (!landed.isEmpty()) {
      remains.add(
          new Remainder(
              Wording.printable(Wording.some(landed)) + ", which land wrote",
              "they are loaded: restate load && restate erase --again --reason TEXT"));
    }
    return remains;
  }

  /** Returns when a file with an erased value can last have left the table, if one ever has. */
  private static Optional<Instant> lastReplaced(RunContext context, boolean isNew) {
    Ledger ledger = context.run().ledger();
    if (isNew) {
      boolean reached = ledger.erasures().mayHaveReached(ledger, ledger.erasures().count() - 1);
      return reached ? Optional.of(context.run().platform().clock().instant()) : Optional.empty();
    }
    return ledger.erasures().periodsAfter(0).stream()
        .flatMap(period -> ledger.period(period).versions().stream())
        .filter(made -> made.version().kind() == Version.Kind.ERASURE)
        .map(made -> made.run().started())
        .max(Comparator.naturalOrder());
  }
}
