package restate.table.iceberg;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import restate.config.Address;
import restate.config.CatalogSettings;
import restate.config.IcebergSettings;
import restate.datafile.iceberg.IcebergFileForm;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.report.Checkup;
import restate.report.Diagnosis;
import restate.storage.Location;
import restate.storage.ObjectStore;
import restate.table.iceberg.catalog.StorageFileIO;
import restate.table.iceberg.core.IcebergTable;

/** The checks of {@code doctor} that try the catalog, the table and the folders. */
record IcebergCheckup(IcebergTable table, Checkup checkup) {
  /** Returns whether it got as far as staging. */
  boolean examine() {
    if (!checkup.check("catalog", this::catalog)) {
      checkup.skip("table", "folder", "staging");
    } else if (!checkup.check("table", this::definition)) {
      checkup.skip("folder", "staging");
    } else {
      checkFolder();
      checkup.check("staging", () -> writable(List.of(table.access().folders().staging())));
      return true;
    }
    return false;
  }

  private String catalog() {
    String catalog = Wording.printable(settings().place());
    table.describe(table.name());

    Optional<Path> file = settings().sqliteFile();
    if (file.isEmpty()) {
      return "restate has logged in to " + catalog + ".";
    }
    // SQLite keeps its journal beside the file.
    tryWriting(open(Address.ofUri(file.get().toString()).parent()));
    if (Files.notExists(file.get())) {
      return "The first load creates " + catalog + ".";
    }
    if (!Files.isWritable(file.get())) {
      throw new Failure(
          ErrorCode.STORAGE_FAILED,
          "This user may not write to " + catalog + ". Grant that right.");
    }
    return "restate can write to " + catalog + ".";
  }

  private String definition() {
    IcebergFileForm form = table.plannedForm();
    table.checkMayLoad();
    String keys =
        PartitionSpecParser.fromJson(SchemaParser.fromJson(form.schema()), form.spec())
            .fields()
            .stream()
            .map(PartitionField::name)
            .collect(joining(", "));
    return table.name()
        + (table.stored().isEmpty()
            ? " does not exist; the first load creates it"
            : " has the expected columns")
        + (keys.isEmpty()
            ? ", with no partitions."
            : ", partitioned by " + Wording.printable(keys) + ".");
  }

  private void checkFolder() {
    Optional<BaseTable> current = table.current();
    if (current.isPresent()) {
      checkup.check("folder", () -> writable(foldersOf(current.get())));
    } else if (plannedFolder().isPresent()) {
      checkup.check("folder", () -> writable(List.of(open(plannedFolder().get()))));
    } else {
      checkup.add("folder", Diagnosis.Result.SKIPPED, "The catalog gives it with the new table.");
    }
  }

  /** A REST catalog may give the rights to a folder only with its table. */
  private Optional<Address> plannedFolder() {
    return switch (settings().type()) {
      case REST -> Optional.empty();
      case HIVE -> table.settings().location();
      case JDBC ->
          table
              .settings()
              .location()
              .or(
                  () ->
                      Optional.ofNullable(settings().properties().get("warehouse"))
                          .map(Address::ofUri));
    };
  }

  private static List<Location> foldersOf(BaseTable table) {
    return Stream.of(
            table.locationProvider().newDataLocation("any"),
            table.operations().metadataFileLocation("any"))
        .map(uri -> StorageFileIO.open(table, uri).parent())
        .toList();
  }

  private static String writable(List<Location> folders) {
    folders.forEach(IcebergCheckup::tryWriting);
    return "restate can write, read and delete in "
        + Wording.printable(Joiner.on(" and ").join(folders))
        + ".";
  }

  /** Creates no folder: the rights that count are those of the nearest one that exists. */
  private static void tryWriting(Location folder) {
    Location existing = folder;
    while (!ObjectStore.holds(existing) && !existing.exists()) {
      existing = existing.parent();
    }
    Location probe = existing.child(".doctor-" + UUID.randomUUID());
    try {
      probe.create(new byte[1]);
      probe.read();
      probe.delete();
    } finally {
      probe.deleteQuietly();
    }
  }

  private Location open(Address address) {
    return table.access().folders().storage().open(address);
  }

  private CatalogSettings settings() {
    return IcebergSettings.of(table.settings()).catalog();
  }
}
