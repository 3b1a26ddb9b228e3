package restate.command.validate;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.config.Address;
import restate.config.Configuration;
import restate.config.Faults;
import restate.config.FilePattern;
import restate.config.IcebergSettings;
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.error.Wording;
import restate.extension.Claims;
import restate.extension.Extensions;
import restate.model.TableName;

/** Finds the tables of one folder that would write to the same place. */
final class FolderClaims {
  private final Extensions extensions;
  private final Map<String, Path> owners = new HashMap<>();

  /** The first reader of some landing files, and the first that removes them. */
  private final Map<List<?>, Path> readers = new HashMap<>();

  private final Map<List<?>, Path> movers = new HashMap<>();

  FolderClaims(Extensions extensions) {
    this.extensions = extensions;
  }

  /** Adds a fault for each place that this table has in common with an earlier one. */
  void add(Configuration configuration, TableSettings settings, Faults faults) {
    if (settings.name().equals(Configuration.UNNAMED)) {
      return;
    }
    Table table = new Table(configuration, settings, faults);
    String name = table.qualified(settings.name());
    // A copy of a file has the same default state folder too, which needs no second fault.
    if (!owners.containsKey(name) || configuration.state().isPresent()) {
      table.other("the state folder " + settings.state(), "state");
    }
    table.other(name, "table");
    settings.location().ifPresent(folder -> table.other("the folder " + folder, "location"));
    settings.landing().ifPresent(table::readLanding);
    extensions.all().forEach(extension -> extension.claim(settings, table));
  }

  private final class Table implements Claims {
    private final Configuration configuration;
    private final TableSettings settings;
    private final Faults faults;

    Table(Configuration configuration, TableSettings settings, Faults faults) {
      this.configuration = configuration;
      this.settings = settings;
      this.faults = faults;
    }

    @Override
    public void name(TableName name, String... key) {
      other(qualified(name), key);
    }

    @Override
    public void identified(String identity, String what, String... key) {
      Path owner = owners.putIfAbsent(identity, configuration.place());
      if (owner != null) {
        refuse(owner, " both use " + what + ". Give each its own " + String.join(".", key), key);
      }
    }

    String qualified(TableName name) {
      return "the name "
          + name
          + " in "
          + (settings.isIceberg()
              ? IcebergSettings.of(settings).catalog().place()
              : configuration
                  .hive()
                  .url()
                  .map(url -> "the Hive at " + url)
                  .orElse("the local Hive"));
    }

    /** Tables may share landing, unless one takes away the files that the other would load. */
    void readLanding(Address landing) {
      SourceSettings source = settings.source();
      if (!source.ignore().isEmpty()) {
        return;
      }
      List<?> files = List.of(landing, source.filePattern().map(FilePattern::regex));
      Optional.ofNullable((source.move() ? readers : movers).get(files))
          .ifPresent(
              other ->
                  refuse(
                      other,
                      " load the same files of "
                          + landing
                          + ", and source.archive: move would take them from one of the two. Give each its own landing, or copy the files",
                      "landing"));
      readers.putIfAbsent(files, configuration.place());
      if (source.move()) {
        movers.putIfAbsent(files, configuration.place());
      }
    }

    private void refuse(Path other, String fault, String... key) {
      String both = other.getFileName() + " and " + configuration.place().getFileName();
      faults.add(settings.fault(Wording.printable(both + fault + "."), key));
    }
  }
}
