package restate.command.doctor;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import restate.config.RouteName;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.error.Wording;
import restate.hive.HiveSession;
import restate.input.landing.Landing;
import restate.input.landing.LandingFile;
import restate.ledger.Ledger;
import restate.model.Durations;
import restate.model.ProcessTime;
import restate.stage.PeriodWriter;
import restate.storage.Location;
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
  private final List<Diagnosis.Finding> findings = new ArrayList<>();

  private Doctor(Workspace workspace) {
    this.workspace = workspace;
  }

  public static Diagnosis examine(Workspace workspace) {
    Doctor doctor = new Doctor(workspace);
    doctor.examine();
    return new Diagnosis(doctor.findings);
  }

  private void examine() {
    if (!check("state", this::state)) {
      skip("landing", "hive", "table", "staging", "route");
      return;
    }
    Ledger ledger = workspace.ledger();
    if (!ledger.unfinished().isEmpty()) {
      warn(
          "state",
          "Unfinished: " + Wording.some(ledger.unfinished()) + ". To finish: restate load");
    }
    check("landing", () -> landing(ledger));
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
      }
    }
  }

  private String state() {
    Ledger ledger = workspace.ledger();
    Location probe = workspace.state().child(".doctor-" + UUID.randomUUID());
    try {
      if (!probe.create(new byte[0]) || probe.create(new byte[0])) {
        throw new Failure(
            ErrorCode.STORAGE_FAILED,
            workspace.state() + " lets one file be created twice. Put state on HDFS or a disk.");
      }
    } finally {
      probe.deleteQuietly();
    }
    return workspace.state()
        + " is writable; its ledger has "
        + Wording.count(ledger.summaries().size(), "period")
        + ".";
  }

  private String landing(Ledger ledger) {
    Landing landing = workspace.scanLanding(ledger).requireWhole();
    List<LandingFile> files =
        landing.periods().stream().flatMap(period -> landing.files(period).stream()).toList();
    if (!files.isEmpty()) {
      Location newest = files.get(files.size() - 1).listed().location();
      newest.attempt(
          "read",
          () -> {
            try (InputStream in = newest.open()) {
              return in.read();
            }
          });
    }
    int strays = landing.unfit().size() + landing.misnamed().size();
    if (strays > 0) {
      warn(
          "landing",
          "No usable process time in the name of "
              + Wording.count(strays, "file")
              + ". See: restate status");
    }
    return landing.folder()
        + " has "
        + Wording.count(files.size(), "file")
        + " of "
        + Wording.count(landing.periods().size(), "period")
        + ".";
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
    return "Hive " + session.version() + " answers at " + session.instance() + ".";
  }

  private String table(HiveTable table, Ledger ledger) {
    String name = workspace.settings().name().toString();
    table.checkRoute();
    if (!table.exists()) {
      return name + " does not exist; the first load creates it.";
    }
    if (ledger.binding().isEmpty() && !table.partitions(Optional.empty()).isEmpty()) {
      warn("table", "It has partitions and no ledger. To record them: restate adopt");
    }
    return name + " has the expected columns and keys.";
  }

  /** Stages one row, has the server read it, and has it compile the INSERT that would load it. */
  private String staging(HiveTable table) {
    try (StagingArea staging =
        new StagingArea.Factory(workspace, table, new HiveOperations(table)).create()) {
      try (PeriodWriter writer = staging.files().begin(new ProcessTime("1970010100"), 0)) {
        writer
            .open(table.shape().grain().hourAt(0))
            .write(new Object[table.shape().columns().size()]);
        writer.finish();
      }
      staging.attach();
      long rows = staging.table().count(table.session());
      if (rows != 1) {
        throw new Failure(
            ErrorCode.STAGING_NOT_VISIBLE,
            "Hive read " + rows + " rows from a staged file of one.");
      }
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
          .map(why -> "The faster direct route is not open to this table: " + why + ".")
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
      Pause.checkInterrupted();
      LoggerFactory.getLogger(Doctor.class).debug("The {} check failed", name, e);
      findings.add(at, new Diagnosis.Finding(name, Diagnosis.Result.FAULT, e.getMessage()));
      return false;
    }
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
