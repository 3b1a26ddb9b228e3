package restate.table.iceberg.core;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import restate.config.Address;
import restate.config.IcebergSettings;
import restate.datafile.iceberg.IcebergFileForm;
import restate.model.Column;
import restate.model.TableName;
import restate.table.Partitioning;
import restate.table.StoredTable;
import restate.table.TableAccess;
import restate.table.TableDefinition;
import restate.table.TableSchema;
import restate.table.TableSurvey;
import restate.table.iceberg.catalog.CatalogConnector;
import restate.table.iceberg.catalog.CatalogSession;
import restate.table.iceberg.catalog.StorageFileIO;
import restate.table.iceberg.commit.Committer;
import restate.table.iceberg.scan.IcebergSurvey;
import restate.table.iceberg.schema.EarlierFiles;
import restate.table.iceberg.schema.IcebergDescription;
import restate.table.iceberg.schema.SchemaPlan;

/** The event table's columns, properties and owner in an Iceberg catalog. */
public final class IcebergTable extends TableDefinition<IcebergDescription> {
  /** What a new table gets, unless {@code iceberg.properties} says otherwise. */
  private static final Map<String, String> USUAL_PROPERTIES =
      Map.of(
          TableProperties.FORMAT_VERSION, "2",
          TableProperties.PARQUET_COMPRESSION, "snappy",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "20");

  private final Committer committer;

  public IcebergTable(TableAccess access, CatalogConnector connector) {
    super(access, Optional.of(IcebergSettings.of(access.folders().settings()).catalog().place()));
    this.committer = new Committer(new CatalogSession(connector), access);
  }

  public Committer committer() {
    return committer;
  }

  public TableName name() {
    return settings().name();
  }

  /** Returns the table as it is now, if it exists. It fails if the table is another ledger's. */
  public Optional<BaseTable> current() {
    return stored().flatMap(any -> committer.session().load(name()));
  }

  /** Returns the schema and the spec that the table will have once it is claimed. */
  public IcebergFileForm plannedForm() {
    SchemaPlan plan = new SchemaPlan(settings(), schema());
    if (stored().isEmpty()) {
      Schema schema = plan.newSchema();
      return IcebergFileForm.of(schema, plan.newSpec(schema));
    }
    Table table = asDescribed(stored().get());
    return IcebergFileForm.of(
        isClaimed() ? table.schema() : plan.evolve(table).apply(), table.spec());
  }

  /** Returns the properties that the table will have once it is claimed. */
  public Map<String, String> plannedProperties() {
    Map<String, String> properties =
        new TreeMap<>(stored().map(StoredTable::properties).orElse(USUAL_PROPERTIES));
    properties.putAll(IcebergSettings.of(settings()).properties());
    return properties;
  }

  /** Creates another table of restate's in the same catalog. */
  public void create(
      TableName name,
      Schema schema,
      PartitionSpec spec,
      Optional<String> location,
      Map<String, String> own) {
    if (access().report().isDryRun()) {
      committer.announce(
          name,
          "create it, partitioned by "
              + spec.fields().stream().map(PartitionField::name).collect(joining(", ")));
      return;
    }
    Map<String, String> properties = new TreeMap<>(USUAL_PROPERTIES);
    properties.putAll(own);
    access().lockCheck().run();
    committer.session().create(name, schema, spec, location, properties);
  }

  @Override
  public Optional<IcebergDescription> describe(TableName name) {
    return committer.describe(name);
  }

  @Override
  public void setProperties(Map<String, String> properties) {
    committer.alter(
        name(),
        "set " + String.join(", ", properties.keySet()),
        draft -> {
          UpdateProperties update = draft.updateProperties();
          properties.forEach(update::set);
          update.commit();
        });
  }

  @Override
  public void forget() {
    super.forget();
    committer.forget();
  }

  @Override
  protected TableSurvey survey(TableName name, IcebergDescription description) {
    return new IcebergSurvey(() -> committer.session().require(name), description);
  }

  @Override
  protected void create(Map<String, String> properties) {
    SchemaPlan plan = new SchemaPlan(settings(), schema());
    Schema schema = plan.newSchema();
    Map<String, String> all = new TreeMap<>(IcebergSettings.of(settings()).properties());
    all.putAll(properties);
    create(name(), schema, plan.newSpec(schema), settings().location().map(Address::uri), all);
  }

  @Override
  protected void alter(List<Column> appended, List<Column> widened) {
    if (!appended.isEmpty() || !widened.isEmpty()) {
      String columns = Joiner.on(", ").join(Iterables.concat(appended, widened));
      committer.alter(
          name(),
          "append or widen " + columns,
          draft ->
              EarlierFiles.noteAround(
                  draft, new SchemaPlan(settings(), schema()).evolve(draft)::commit));
    }
  }

  @Override
  protected void checkSupported(Optional<IcebergDescription> stored, TableSchema schema) {
    SchemaPlan plan = new SchemaPlan(settings(), schema);
    if (stored.isEmpty()) {
      plan.newSpec(plan.newSchema());
    } else {
      plan.evolve(asDescribed(stored.get()));
    }
  }

  @Override
  protected boolean holdsMicroseconds(Optional<IcebergDescription> stored, TableSchema schema) {
    return true;
  }

  @Override
  protected Map<String, String> lackingProperties() {
    Map<String, String> wanted = new TreeMap<>(IcebergSettings.of(settings()).properties());
    wanted.keySet().removeAll(TableProperties.RESERVED_PROPERTIES);
    wanted.put(Partitioning.GRAIN, schema().shape().grain().toString());
    stored().ifPresent(found -> wanted.putAll(EarlierFiles.lackingProperties(found.metadata())));
    wanted.entrySet().removeAll(stored().map(StoredTable::properties).orElse(Map.of()).entrySet());
    return wanted;
  }

  @Override
  protected boolean isKnownEmpty() {
    return committer.session().connector().isKnownEmpty();
  }

  private Table asDescribed(IcebergDescription description) {
    return new BaseTable(
        new StaticTableOperations(
            description.metadata(), new StorageFileIO(access().folders().storage())),
        name().toString());
  }
}
