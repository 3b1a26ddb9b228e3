package restate.table.hive;

import java.util.Optional;
import restate.config.TableSettings;
import restate.datafile.staging.PeriodWriter;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.MissingRight;
import restate.error.Wording;
import restate.model.Durations;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.TableName;
import restate.report.Checkup;
import restate.report.Diagnosis;
import restate.storage.FolderRights;
import restate.storage.Location;
import restate.table.hive.client.HiveSession;
import restate.table.hive.client.ServerTraits;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.RouteRequirements;
import restate.table.hive.core.StagingArea;
import restate.table.hive.core.TableFolder;
import restate.table.hive.load.DirectRouteProbe;
import restate.table.hive.sql.FolderProbe;
import restate.table.hive.sql.TableSql;

/** The checks of {@code doctor} that try the server, the table, staging and the direct route. */
record HiveCheckup(HiveTable table, Checkup checkup) {
  /** Returns whether it got as far as staging. */
  boolean examine() {
    if (!checkup.check("hive", () -> hive(table.session()))) {
      checkup.skip("table", "staging", "route");
    } else if (!checkup.check("table", this::definition)) {
      checkup.skip("staging", "route");
    } else if (table.lacksDatabase()) {
      checkup.add("staging", Diagnosis.Result.SKIPPED, "Its database does not exist yet.");
    } else {
      checkup.check("staging", this::staging);
      checkup.check("route", this::route);
      return true;
    }
    return false;
  }

  private String hive(HiveSession session) {
    if (!session.declined().isEmpty()) {
      checkup.warn(
          "hive",
          "It refuses to set " + String.join(", ", session.declined()) + ". Loads work without.");
    }
    if (!session.takesLocks()) {
      checkup.warn(
          "hive",
          "It takes no locks on external tables, so after a lost connection the next run may wait"
              + " up to hive.timeout ("
              + Durations.format(session.timeout())
              + ").");
    }
    if (!ServerTraits.hasTemporaryTables(session)) {
      checkup.warn(
          "hive",
          "Its metastore is AWS Glue, against which restate has not been tested. Glue has no transactions and no temporary tables, so use only load, reprocess and rollback, on the staged or the direct route.");
    }
    return "Hive " + session.version() + " answers at " + session.instance() + ".";
  }

  private String definition() {
    String name = table.settings().name().toString();
    RouteRequirements.check(table.settings(), table.stored(), table.schema().layout());
    checkServerMayWrite();
    if (!table.exists()) {
      if (!table.lacksDatabase() && table.ledger().binding().isEmpty()) {
        location().ifPresent(new TableFolder(table)::checkVacant);
      }
      return name
          + " does not exist; the first load creates it"
          + location().map(uri -> " in " + Wording.printable(uri)).orElse("")
          + ".";
    }
    table.checkMayLoad();
    if (table.isUnadopted() && !table.partitions(Optional.empty()).isEmpty()) {
      checkup.warn("table", "It has partitions and no ledger. To record them: restate adopt");
    }
    return name
        + " has the expected columns and keys"
        + (table.shape().hasUsualKeys() ? "" : ", " + table.shape().keys())
        + ".";
  }

  /** Returns the folder that the configuration gives the table. */
  private Optional<String> location() {
    return table
        .settings()
        .location()
        .map(table.access().folders().storage()::open)
        .map(Location::uri);
  }

  /** Any other failure of the probe may be over a right that only the probe needs. */
  private void checkServerMayWrite() {
    TableName name = table.settings().name();
    try {
      table
          .location()
          .or(this::location)
          .or(() -> table.catalog().databaseLocation(name))
          .filter(uri -> uri.matches("(hdfs|viewfs):.*"))
          .ifPresent(new FolderProbe(table.session(), name)::checkServerMayWriteIn);
    } catch (Failure e) {
      if (MissingRight.in(e).isPresent()) {
        throw e;
      }
    }
  }

  /** Stages one row, has the server read it, and has it compile the INSERT that would load it. */
  private String staging() {
    FolderRights.makeOwnFolder(table.access().folders().staging());
    RowShape shape = table.shape();
    try (StagingArea staging = StagingArea.forCheck(table, shape)) {
      try (PeriodWriter writer = staging.files().begin(new PeriodId("1970010100"), 0)) {
        writer.open("1970010100").write(new Object[shape.columns().size()]);
        writer.finish();
      }
      staging.attach();
      staging.table().checkTasksRead(table.session(), 1);
      if (table.exists() && !table.schema().layout().hasOwnFiles()) {
        table.session().execute(TableSql.explain(table.layout().trialLoad(staging.table())));
      }
      return "Hive reads what is staged in " + table.access().folders().staging() + ".";
    }
  }

  /** Tries the direct route. That it would not work is a fault only for a table that uses it. */
  private String route() {
    TableSettings settings = table.settings();
    DirectRouteProbe probe =
        new DirectRouteProbe(table.access().folders().storage(), table.session(), settings.name());
    Optional<String> objection =
        RouteRequirements.whyNotDirect(settings, table.stored(), table.schema().layout())
            .or(() -> probe.objection(location()));
    if (!table.writesOwnFiles()) {
      return objection
          .map(why -> "The faster direct route is not open to this table: " + Wording.sentence(why))
          .orElse("The direct route would work, and is faster. To use it, set route: direct");
    }
    boolean isLayout = table.schema().layout().hasOwnFiles();
    if (objection.isPresent() && isLayout) {
      throw new Failure(
          ErrorCode.CONFIG,
          "layout: files needs a folder that restate and the server share: "
              + Wording.sentence(objection.get())
              + (table.exists() ? "" : "\nSet location to such a folder."));
    }
    if (objection.isPresent()) {
      throw RouteRequirements.notDirect(settings, objection.get());
    }
    return "Hive sees what restate writes in the table's folder, as "
        + (isLayout ? "layout: files" : "the direct route")
        + " needs.";
  }
}
