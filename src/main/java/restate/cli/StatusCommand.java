package restate.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.status.FleetStatus;
import restate.command.status.SmallFiles;
import restate.command.status.Status;
import restate.command.status.StatusCollector;
import restate.command.status.StatusPage;
import restate.command.status.TableHealth;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.MissingSender;
import restate.extension.TableContext;
import restate.ledger.PeriodSummary;
import restate.storage.HadoopStorage;
import restate.storage.Storage;
import restate.table.EngineSnippet;

@CommandGroup(CommandGroup.Job.EVERYDAY)
@Command(
    name = "status",
    description = {
      "Shows periods, gaps, waiting files and the next command to run.",
      "It needs no server and takes no lock. For an Iceberg table, it also shows how"
          + " other engines open it. For a folder of configurations, it gives a verdict on"
          + " each table, worst first."
    },
    footer = {"restate status", "restate status --max-age 2h --html status.html"})
final class StatusCommand implements CliCommand {
  private static final int LINES_SHOWN = 24;
  private static final int SENDERS_SHOWN = 5;

  @Option(
      names = "--max-age",
      paramLabel = "TIME",
      description = "Exits 6 if the newest period ended longer ago than this, as in 2h.")
  private @Nullable Duration maxAge;

  @Option(names = "--all", description = "Lists every period and file, not only the newest.")
  private boolean all;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Also writes an HTML page, with a verdict for each table.")
  private @Nullable String html;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    Optional<Fleet> fleet = restate.fleet();
    if (fleet.isPresent()) {
      return runAll(fleet.get(), restate, output);
    }
    TableContext table = restate.tableContext();
    Optional<TableHealth> health =
        Optional.ofNullable(html)
            .map(any -> TableHealth.of(table, Optional.ofNullable(maxAge), true));
    Status status =
        health
            .map(TableHealth::status)
            .orElseGet(() -> StatusCollector.of(table, table.ledgers().open()));
    output.result(status, value -> print(value, output));
    writePage(
        new FleetStatus(List.of(new FleetStatus.Table(restate.config(), health, Optional.empty()))),
        table.folders().storage(),
        restate,
        output);
    return Optional.ofNullable(maxAge).flatMap(status::olderThan);
  }

  private Optional<Failure> runAll(Fleet fleet, Restate restate, Output output) {
    Map<String, TableHealth> found = new HashMap<>();
    NavigableMap<String, Failure> failures =
        fleet.takeTurns(
            fleet.files(),
            file -> {
              TableHealth health =
                  TableHealth.of(restate.tableContext(), Optional.ofNullable(maxAge), html != null);
              found.put(file, health);
              return Optional.ofNullable(maxAge).flatMap(health.status()::olderThan);
            });
    List<FleetStatus.Table> tables = new ArrayList<>();
    for (String file : fleet.files()) {
      tables.add(
          new FleetStatus.Table(
              Optional.of(file),
              Optional.ofNullable(found.get(file)),
              Optional.ofNullable(failures.get(file))));
    }
    FleetStatus status = new FleetStatus(tables);
    if (output.isJson()) {
      output.result(Map.of("tables", Lists.transform(tables, StatusCommand::json)), never -> {});
    } else {
      output.result(status, all -> print(all, output));
    }
    writePage(status, new HadoopStorage(() -> {}), restate, output);
    return Fleet.worstOf(failures);
  }

  private static ObjectNode json(FleetStatus.Table table) {
    return Output.ofTable(
            table.config().orElseThrow(), table.health().map(TableHealth::status), table.failure())
        .put("healthy", table.isHealthy())
        .putPOJO("problems", table.health().map(TableHealth::problems).orElse(List.of()));
  }

  private void writePage(FleetStatus status, Storage storage, Restate restate, Output output) {
    if (html != null) {
      StatusPage.write(
          status, restate.clock().instant(), storage.open(restate.address("--html", html)));
      output.remark("Wrote " + Wording.printable(html) + ".");
    }
  }

  private static void print(FleetStatus status, Output output) {
    TextTable tables = new TextTable("table", "verdict", "rows", "last period ended", "next");
    for (FleetStatus.Table table : status.worstFirst()) {
      tables.add(
          table.name(),
          table.verdict(),
          table.health().<Object>map(found -> found.status().rows()).orElse(""),
          table.age(),
          table.next().stream().findFirst().orElse(""));
    }
    tables.print(output);
    for (FleetStatus.Table table : status.worstFirst()) {
      table.health().stream()
          .flatMap(found -> found.status().missingSenders().stream())
          .filter(MissingSender::overdue)
          .limit(SENDERS_SHOWN)
          .forEach(sender -> output.line(table.name() + ": " + sender.describe()));
    }
    output.line(status.headline());
  }

  private void print(Status status, Output output) {
    output.line(
        status.table()
            + ": "
            + Wording.count(status.rows(), "row")
            + " in "
            + Wording.count(status.periods().size(), "period"));
    TextTable periods =
        new TextTable("period", "rows", "rejected", "event hours", "files", "version", "run");
    for (PeriodSummary p : newest(status.periods(), "period", output)) {
      periods.add(
          p.processTime(), p.rows(), p.rejected(), p.eventHours(), p.files(), p.version(), p.run());
    }
    periods.print(output);
    if (!status.gaps().isEmpty()) {
      output.line("Gaps: " + Wording.some(status.gapRanges()));
    }
    printSenders(status.missingSenders(), output);
    if (!status.unfinished().isEmpty()) {
      output.line("Being changed, or interrupted: " + Wording.some(status.unfinished()));
    }
    status.unfinishedUpkeep().forEach(kind -> output.line("Under way, or interrupted: " + kind));
    printLeftOut(status, output);
    status.sectionLines().forEach(output::line);
    SmallFiles small = status.smallFiles();
    if (small != null) {
      output.line(
          "Small files: about "
              + Wording.number(small.files())
              + ", or "
              + small.perEventHour()
              + " to an event hour, which slows queries. "
              + small.advice());
    }
    if (status.hiddenFolder()) {
      output.line(
          "Release 0.2.0 has left partitions in a hidden folder, where MSCK REPAIR would lose them.");
    }
    printSnippets(status.openWith(), output);
    TextTable files = new TextTable("file", "state", "why");
    for (Status.FileStatus file : newest(status.files(), "file", output)) {
      String why = Strings.nullToEmpty(file.reason()).lines().findFirst().orElse("");
      files.add(file.file(), file.state(), why);
    }
    files.print(output);
    status.next().stream()
        .limit(LINES_SHOWN)
        .forEach(command -> output.suggestion("Next: " + command));
    if (status.next().isEmpty()) {
      output.line("Nothing to do.");
    }
  }

  private void printSenders(List<MissingSender> senders, Output output) {
    int shown = all ? senders.size() : SENDERS_SHOWN;
    senders.stream().limit(shown).forEach(sender -> output.line(sender.describe()));
    if (senders.size() > shown) {
      output.line("(--all shows " + Wording.count(senders.size() - shown, "smaller sender") + ")");
    }
  }

  /** The text is not indented, so that it can be pasted as it is. */
  private static void printSnippets(List<EngineSnippet> snippets, Output output) {
    for (EngineSnippet snippet : snippets) {
      output.line("\n" + snippet.engine() + ": " + snippet.note());
      Optional.ofNullable(snippet.text()).ifPresent(output::line);
    }
    if (!snippets.isEmpty()) {
      output.line("");
    }
  }

  private static void printLeftOut(Status status, Output output) {
    if (status.floors().table() != null) {
      output.line(
          "Expired: "
              + Wording.count(status.expired(), "row")
              + " before event hour "
              + status.floors().table());
    }
    if (status.dropped() + status.duplicates() > 0) {
      output.line(
          "Left out: "
              + Wording.count(status.dropped(), "dropped record")
              + " and "
              + Wording.count(status.duplicates(), "duplicate")
              + ".");
    }
    if (status.stale() > 0) {
      output.line(
          "Last read with other settings: "
              + Wording.count(status.stale(), "period")
              + ". To apply today's: restate reprocess --stale");
    }
  }

  private <T> List<T> newest(List<T> items, String noun, Output output) {
    int hidden = all ? 0 : Math.max(items.size() - LINES_SHOWN, 0);
    if (hidden > 0) {
      output.line("(--all shows " + Wording.count(hidden, "earlier " + noun) + ")");
    }
    return items.subList(hidden, items.size());
  }
}
