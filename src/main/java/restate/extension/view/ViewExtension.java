package restate.extension.view;

import java.util.List;
import java.util.Optional;
import restate.config.KeyGroup;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.config.ValueKey;
import restate.config.ValueType;
import restate.extension.Auditor;
import restate.extension.Claims;
import restate.extension.Discrepancy;
import restate.extension.Follower;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.model.TableName;
import restate.table.EventTable;
import restate.table.SqlEngine;

/** Keeps a view whose two extra columns let Hive prune partitions by a date or a timestamp. */
public final class ViewExtension implements Auditor {
  private static final KeyGroup KEYS = new KeyGroup("The view");
  private static final ValueKey<String> VIEW =
      KEYS.value(
          "view",
          ValueType.text("`name` or `database.name`"),
          """
          A Hive view for restate to keep, by default in the table's database. It has the table's
          columns, with `event_date` and `event_hour_start` in UTC. A filter on either reads only
          the matching partitions, if the time keys reach down that far. A column or key that has
          one of those names gets the prefix `source_`. restate never replaces a table or a view
          that it did not make.""");

  /** The {@code view} key. */
  record Settings(TableName name) {}

  @Override
  public String name() {
    return "view";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>(
        KEYS, Settings.class, (root, table) -> VIEW.find(root, text -> parse(text, table)));
  }

  @Override
  public void claim(TableSettings table, Claims claims) {
    table.section(Settings.class).ifPresent(view -> claims.name(view.name(), name()));
  }

  private static Settings parse(String text, TableSettings settings) {
    if (settings.isIceberg()) {
      throw settings.locate(SqlEngine.missingFor("The key view"), "view");
    }
    TableName table = settings.name();
    TableName view = TableName.parse(text.contains(".") ? text : table.database() + "." + text);
    if (view.equals(table)) {
      throw new IllegalArgumentException("that is the table's own name");
    }
    return new Settings(view);
  }

  @Override
  public Optional<Follower> newFollower(TableContext context) {
    return view(context).map(ViewFollower::new);
  }

  @Override
  public List<Discrepancy> audit(
      TableContext context, Ledger ledger, EventTable table, boolean deep) {
    return view(context).stream()
        .filter(view -> ledger.binding().isPresent() && table.exists())
        .filter(view -> table.definition().describe(view).isEmpty())
        .map(view -> "The view " + view + " does not exist. The next load of a file creates it.")
        .map(Discrepancy::note)
        .toList();
  }

  private static Optional<TableName> view(TableContext context) {
    return context.settings().section(Settings.class).map(Settings::name);
  }
}
