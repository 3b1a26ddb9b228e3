package restate.command.doctor;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import restate.config.RouteName;
import restate.config.TableSettings;
import restate.error.Failure;
import restate.error.MissingRight;
import restate.error.Pause;
import restate.error.Wording;
import restate.extension.Extension;
import restate.extension.Extensions;
import restate.hive.HiveSession;
import restate.hive.ServerTraits;
import restate.ledger.Ledger;
import restate.model.Durations;
import restate.model.ProcessTime;
import restate.model.TableName;
import restate.stage.PeriodWriter;
import restate.storage.FolderRights;
import restate.table.FolderProbe;
import restate.table.HiveOperations;
import restate.table.HiveTable;
import restate.table.StagingArea;
import restate.table.TableSql;
import restate.table.Workspace;
import restate.table.route.RouteRequirements;
import restate.table.route.direct.DirectRouteProbe;

/** Tries each thing that a load needs, the way a load would. It changes no table and no ledger. */
public final class Doctor {
  private final Workspace workspace;
  private final Extensions extensions;
  private final List<Diagnosis.Finding> findings = new ArrayList<>();

  private Doctor(Workspace workspace, Extensions extensions) {
    this.workspace = workspace;
    this.extensions = extensions;
  }

  public static Diagnosis examine(Workspace workspace, Extensions extensions) {
    Doctor doctor =
        new Doctor(
            extensions
                .upstream(workspace)
                .map(upstream -> workspace.with(upstream.refreshedSettings()))
                .orElse(workspace),
            extensions);
    doctor.examine();
    return new Diagnosis(doctor.findings);
  }

  private void examine() {
    if (!check("state", () -> folders("state").state())) {
      skip("landing", "hive", "table", "staging", "route");
      return;
    }
    Ledger ledger = workspace.ledger();
    check(
        "landing",
        () ->
            extensions
                .upstream(workspace)
                .map(upstream -> upstream.check(ledger))
                .orElseGet(() -> folders("landing").landing(ledger)));
    try (HiveTable table = new HiveTable(workspace, ledger, HiveTable.ClaimPolicy.NONE)) {
      if (!check("hive", () -> hive(table.session()))) {
        skip("table", "staging", "route");
      } else if (!check("table", () -> table(table, ledger))) {
        skip("staging", "route");
      } else if (table.databaseStatement().isPresent()) {
        findings.add(
            new Diagnosis.Finding(
                "staging", Diagnosis.Result.SKIPPED, "Its database does not exist yet."));
      } else {
        check("staging", () -> staging(table));
        check("route", () -> route(table));
        extensions.all().forEach(extension -> diagnose(extension, ledger, table));
      }
    }
    workspace
        .taskRunner(Optional.empty())
        .ifPresent(runner -> check("yarn", () -> folders("yarn").yarn(runner)));
  }

  private FolderChecks folders(String check) {
    return new FolderChecks(workspace, warning -> warn(check, warning));
  }

  private void diagnose(Extension extension, Ledger ledger, HiveTable table) {
    try {
      extension
          .diagnose(workspace, ledger, table, extensions)
          .ifPresent(
              found ->
                  findings.add(
                      new Diagnosis.Finding(
                          extension.name(),
                          found.isWarning() ? Diagnosis.Result.WARNING : Diagnosis.Result.OK,
                          found.message())));
    } catch (Failure e) {
      findings.add(fault(extension.name(), e));
    }
  }

  private String hive(HiveSession session) {
    if (!session.declined().isEmpty()) {
      warn(
          "hive",
          "It refuses to set " + String.join(", ", session.declined()) + ". Loads work without.");
    }
    if (!session.takesLocks()) {
      warn(
          "hive",
          "It takes no locks on external tables, so after a lost connection the next run may wait"
              + " up to hive.timeout ("
              + Durations.format(session.timeout())
              + ").");
    }
    if (!ServerTraits.hasTemporaryTables(session)) {
      warn(
          "hive",
          "Its metastore is AWS Glue, against which restate has not been tested. Glue has no transactions and no temporary tables, so use only load, reprocess and rollback, on the staged or the direct route.");
    }
    return "Hive " + session.version() + " answers at " + session.instance() + ".";
  }

  private String table(HiveTable table, Ledger ledger) {
    String name = workspace.settings().name().toString();
    table.checkRoute();
    checkServerMayWrite(table);
    if (!table.exists()) {
      return name + " does not exist; the first load creates it.";
    }
    if (ledger.binding().isEmpty() && !table.partitions(Optional.empty()).isEmpty()) {
      warn("table", "It has partitions and no ledger. To record them: restate adopt");
    }
    return name + " has the expected columns and keys.";
  }

  /** Any other failure of the probe may be over a right that only the probe needs. */
  private void checkServerMayWrite(HiveTable table) {
    TableName name = workspace.settings().name();
    try {
      table
          .location()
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
  private String staging(HiveTable table) {
    FolderRights.makeOwnFolder(workspace.staging());
    try (StagingArea staging =
        new StagingArea.Factory(workspace, table, new HiveOperations(table)).create()) {
      try (PeriodWriter writer = staging.files().begin(new ProcessTime("1970010100"), 0)) {
        writer
            .open(table.shape().grain().hourAt(0))
            .write(new Object[table.shape().columns().size()]);
        writer.finish();
      }
      staging.attach();
      staging.table().checkTasksRead(table.session(), 1);
      if (table.exists()) {
        table
            .session()
            .execute(TableSql.explain(table.layout().trialLoad(table.sql(), staging.table())));
      }
      return "Hive reads what is staged in " + workspace.staging() + ".";
    }
  }

  /** Tries the direct route. That it would not work is a fault only for a table that uses it. */
  private String route(HiveTable table) {
    TableSettings settings = workspace.settings();
    Optional<String> objection =
        RouteRequirements.whyNotDirect(settings, table.description(), table.layout())
            .or(
                () ->
                    new DirectRouteProbe(workspace.storage(), table.session(), settings.name())
                        .objection());
    if (settings.route() != RouteName.DIRECT) {
      return objection
          .map(why -> "The faster direct route is not open to this table: " + Wording.sentence(why))
          .orElse("The direct route would work, and is faster. To use it, set route: direct");
    }
    if (objection.isPresent()) {
      throw RouteRequirements.notDirect(settings, objection.get());
    }
    return "Hive sees what restate writes in the table's folder, as the direct route needs.";
  }

  @CanIgnoreReturnValue
  private boolean check(String name, Supplier<String> test) {
    int at = findings.size();
    try {
      findings.add(at, new Diagnosis.Finding(name, Diagnosis.Result.OK, test.get()));
      return true;
    } catch (Failure e) {
      findings.add(at, fault(name, e));
      return false;
    }
  }

  private static Diagnosis.Finding fault(String name, Failure failure) {
    Pause.checkInterrupted();
    LoggerFactory.getLogger(Doctor.class).debug("The {} check failed", name, failure);
    return new Diagnosis.Finding(name, Diagnosis.Result.FAULT, failure.getMessage());
  }

  private void warn(String name, String message) {
    findings.add(new Diagnosis.Finding(name, Diagnosis.Result.WARNING, message));
  }

  private void skip(String... names) {
    for (String name : names) {
      findings.add(
          new Diagnosis.Finding(name, Diagnosis.Result.SKIPPED, "Mend the fault above first."));
    }
  }
}
