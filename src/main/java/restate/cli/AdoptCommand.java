package restate.cli;

import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.CommandRunner;
import restate.command.adopt.Adopt;
import restate.command.adopt.SourcePlace;
import restate.command.adopt.SourceTable;
import restate.command.adopt.TableImport;
import restate.command.expire.Expire;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.RunContext;
import restate.extension.Upstream;
import restate.ledger.Ledger;
import restate.ledger.RetentionCutoffs;
import restate.model.PeriodLength;
import restate.report.RunReport;

@CommandGroup(CommandGroup.Job.SET_UP)
@Command(
    name = "adopt",
    description = {
      "Takes on a table that was filled by other means, or rebuilds a lost ledger.",
      "It records each period that the table has and the ledger lacks. A landing file"
          + " counts as loaded only if the table has all its rows. Where they disagree, it"
          + " exits 3 and names the choices."
    },
    footer = {
      "restate adopt",
      "restate adopt --since 2017011200",
      "restate adopt --from-table hive:default.old_events"
    })
final class AdoptCommand extends WritingCommand {
  @Option(
      names = "--take-over",
      description =
          "Claims a table that belongs to another ledger, or to a newer copy of this one,"
              + " and trusts the table where they differ. A dropped table is filled again from the"
              + " archive.")
  private boolean takeOver;

  @Option(
      names = "--from-table",
      paramLabel = "OLD",
      description =
          "First fills the table from that one, of any layout, keeping process times. It may start with hive: or iceberg:.")
  private @Nullable String fromTable;

  @Option(
      names = "--since",
      paramLabel = "P",
      description = "Leaves the periods before P, and their rows, to the job that has loaded them.")
  private @Nullable String since;

  @Option(
      names = "--force",
      description =
          "Goes on although the table's keys seem to follow another time, the other job"
              + " seems to have loaded P, or P is earlier than before. It needs --reason.")
  private boolean force;

  @Override
  protected RunReport perform(Restate restate, CommandRunner configured) {
    if (force) {
      requireReason("--force");
    }
    if (takeOver && since != null) {
      throw new Failure(ErrorCode.USAGE, "--take-over cannot go with --since. Run it first.");
    }
    CommandRunner runner =
        configured
            .tableContext()
            .upstream()
            .map(Upstream::refreshedSettings)
            .map(configured::with)
            .orElse(configured);
    PeriodLength length = runner.tableContext().settings().source().period();
    Adopt.Request request =
        new Adopt.Request(
            takeOver,
            Optional.ofNullable(since)
                .map(text -> Configuration.flag("--since", text, length::period)),
            force);
    if (fromTable == null) {
      return runner.run(
          Adopt.spec(takeOver), expiringAfter(context -> Adopt.perform(context, request)));
    }
    if (takeOver) {
      throw new Failure(ErrorCode.USAGE, "--take-over cannot go with --from-table. Run it first.");
    }
    SourcePlace old = SourcePlace.find(runner.tableContext(), fromTable);
    return runner
        .with(SourceTable.settingsFor(runner.tableContext(), old))
        .run(
            TableImport.SPEC, expiringAfter(context -> TableImport.perform(context, old, request)));
  }

  /**
   * Finishes expiry after the work, if the adopted table brought a retention cut-off with it. No
   * data may be left before that cut-off.
   */
  private static Consumer<RunContext> expiringAfter(Consumer<RunContext> work) {
    return context -> {
      Ledger ledger = context.run().ledger();
      RetentionCutoffs before = ledger.cutoffs();
      work.accept(context);
      if (!ledger.cutoffs().equals(before)) {
        Expire.finish(context);
      }
    };
  }
}
