package restate.command.init;

import restate.model.TableName;
import restate.storage.Storage;
import restate.table.TableCatalog;

/**
 * Chooses the {@code direct} route where the check that {@code doctor} makes shows that it works.
 */
public record RouteChoice(Storage storage, TableCatalog catalog) {
  void writeTo(ConfigurationDraft draft, TableName table) {
    catalog
        .whyNotDirect(table, storage)
        .ifPresentOrElse(
            why ->
                draft.offer(
                    "route: direct",
                    "is faster, but " + why.replaceFirst("(?s)\\. .*", "; see restate doctor")),
            () -> draft.set("route", "direct", "the fastest; acid or Parquet tables need staged"));
  }
}
