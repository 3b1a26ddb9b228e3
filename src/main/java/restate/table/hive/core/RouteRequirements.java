package restate.table.hive.core;

import java.util.Optional;
import restate.config.RouteName;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.LayoutName;
import restate.model.StorageFormat;
import restate.table.hive.client.TableDescription;

/** What each route requires of the table, the server and the folders. */
public final class RouteRequirements {
  private RouteRequirements() {}

  /** Fails if the route cannot be used. The description is empty for a table not yet created. */
  public static void check(
      TableSettings settings, Optional<TableDescription> table, LayoutName layout) {
    if (settings.route() == RouteName.DIRECT && !layout.hasOwnFiles()) {
      Optional<String> objection = whyNotDirect(settings, table, layout);
      if (objection.isPresent()) {
        throw notDirect(settings, objection.get());
      }
    }
  }

  /** Returns what rules out the direct route in the table as it is, or as it would be created. */
  public static Optional<String> whyNotDirect(
      TableSettings settings, Optional<TableDescription> table, LayoutName layout) {
    if (table.isPresent()) {
      return table.get().whyNotDirect();
    } else if (layout == LayoutName.ACID) {
      return Optional.of("its layout is acid");
    }
    return settings.storedAs() != StorageFormat.TEXTFILE
        ? Optional.empty()
        : Optional.of("stored-as is neither orc nor parquet");
  }

  public static Failure notDirect(TableSettings settings, String why) {
    return new Failure(
        ErrorCode.CONFIG,
        "The direct route cannot load "
            + settings.name()
            + ": "
            + Wording.sentence(why)
            + "\n"
            + (why.contains("\n") ? "Or use" : "Use")
            + " route: staged.");
  }
}
