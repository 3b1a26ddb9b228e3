package restate.testing.memory;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.LedgerPosition;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PartitionKeys;
import restate.model.RowShape;
import restate.model.TableName;
import restate.table.StoredTable;
import restate.table.TableAccess;
import restate.table.TableChange;
import restate.table.TableDefinition;
import restate.table.TableSchema;
import restate.table.TableSurvey;

/** A table's place in a {@link MemoryCatalog}. Every change of the table passes through here. */
final class MemoryDefinition extends TableDefinition<StoredTable> {
  private final MemoryCatalog catalog;

  MemoryDefinition(TableAccess access, MemoryCatalog catalog) {
    super(access, catalog.server());
    this.catalog = catalog;
  }

  /** One step of a change, with the words in which a dry run lists it. */
  record Step(String description, Runnable action) {}

  boolean appends() {
    return catalog.appends();
  }

  /** Returns a table's contents, or no rows if it does not exist. */
  MemoryData data(TableName name) {
    return catalog.tables().getOrDefault(name, new MemoryData(List.of(), List.of()));
  }

  MemoryData data() {
    return data(settings().name());
  }

  /** Returns the table {@code <name>_rejects}, which is created with its first rows. */
  MemoryData rejects(boolean create) {
    TableName name =
        new TableName(settings().name().database(), settings().name().table() + "_rejects");
    if (create) {
      List<Column> columns =
          List.of(
              new Column("file", ColumnType.STRING),
              new Column("line", ColumnType.of(ColumnType.Kind.BIGINT)),
              new Column("reason", ColumnType.STRING),
              new Column("raw", ColumnType.STRING));
      catalog
          .tables()
          .putIfAbsent(name, new MemoryData(columns, List.of(PartitionKeys.PROCESS_TIME)));
    }
    return data(name);
  }

  /** Stores the position, and then takes the steps one by one. */
  void publish(Optional<LedgerPosition> position, TableChange.Steps progress, List<Step> steps) {
    position.ifPresent(this::setPosition);
    for (int done = 0; done < steps.size(); done++) {
      progress.next(done, steps.size());
      take(steps.get(done));
    }
  }

  @Override
  public Optional<StoredTable> describe(TableName name) {
    return catalog.describe(name);
  }

  @Override
  protected TableSurvey survey(TableName name, StoredTable description) {
    return new MemorySurvey(data(name));
  }

  @Override
  public void setProperties(Map<String, String> properties) {
    take(new Step("SET " + properties, () -> data().properties().putAll(properties)));
  }

  @Override
  protected void create(Map<String, String> properties) {
    RowShape shape = schema().shape();
    take(
        new Step(
            "CREATE " + settings().name(),
            () ->
                catalog
                    .create(settings().name(), shape.columns(), shape.grain())
                    .properties()
                    .putAll(properties)));
  }

  @Override
  protected void alter(List<Column> appended, List<Column> widened) {
    Stream.concat(widened.stream(), appended.stream())
        .forEach(column -> take(new Step("ALTER " + column, () -> data().alter(column))));
  }

  @Override
  protected void checkSupported(Optional<StoredTable> stored, TableSchema schema) {
    if (!schema.layout().isPartitionedByPeriod() || !schema.shape().hasUsualKeys()) {
      throw new Failure(
          ErrorCode.CONFIG, "A table in memory has the partitioned layout and the usual keys.");
    }
  }

  private void take(Step step) {
    access().lockCheck().run();
    if (access().report().isDryRun()) {
      access().report().planned(step.description());
    } else {
      checkLedger();
      step.action().run();
    }
  }
}
