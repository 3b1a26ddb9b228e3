package restate.command.check;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import restate.archive.RejectStore;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.Reject;

/** Lists the rejects of each period's present version, and those that last refused a period. */
public final class RejectListing {
  private RejectListing() {}

  /**
   * One rejected row.
   *
   * @param refused whether its period was refused, so that the good rows beside it are not loaded
   */
  public record Item(
      PeriodId processTime, String file, long line, String reason, String raw, boolean refused) {}

  public static void list(
      TableContext context, Optional<PeriodRange> range, Consumer<Item> visitor) {
    Ledger ledger = context.ledgers().open();
    RejectStore store = RejectStore.readOnly(context.folders().state());
    Set<PeriodId> withRejects =
        ledger.summaries().stream()
            .filter(period -> period.rejected() > 0)
            .map(PeriodSummary::processTime)
            .collect(toSet());
    Set<PeriodId> refused = Set.copyOf(store.refusedPeriods());
    for (PeriodId period : new TreeSet<>(Sets.union(withRejects, refused))) {
      if (!PeriodRange.allows(range, period.digits())) {
        continue;
      }
      Set<Reject> ofRefusal = new LinkedHashSet<>();
      if (refused.contains(period)) {
        store.forEachRefused(period, ofRefusal::add);
      }
      Version version = ledger.period(period).current().orElse(null);
      if (version != null && !store.haveExpired(version, ledger.cutoffs())) {
        store.forEach(
            version,
            reject -> {
              ofRefusal.remove(reject);
              visitor.accept(item(period, reject, false));
            });
      }
      ofRefusal.forEach(reject -> visitor.accept(item(period, reject, true)));
    }
  }

  private static Item item(PeriodId period, Reject reject, boolean refused) {
    return new Item(period, reject.file(), reject.line(), reject.reason(), reject.raw(), refused);
  }
}
