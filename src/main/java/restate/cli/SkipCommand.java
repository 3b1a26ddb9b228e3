package restate.cli;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.command.CommandRunner;
import restate.command.load.Skip;
import restate.command.load.SkipSenders;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.RunSpec;
import restate.report.RunReport;

@CommandGroup(CommandGroup.Job.REPAIR)
@Command(
    name = "skip",
    description = {
      "Excludes a bad landing file, or stops waiting for a missing sender.",
      "A file is excluded by its present bytes, which stay in the archive, so a later"
          + " file of the same name with other bytes is loaded. A sender counts again once it"
          + " sends another period. Either needs --reason."
    },
    footer = {
      "restate skip 2017011201-00002.txt --reason 'truncated by the producer'",
      "restate skip --sender lon --reason 'site closed'"
    })
final class SkipCommand extends WritingCommand {
  @Parameters(
      paramLabel = "FILE",
      arity = "0..1",
      description = "Its path, or its name below landing.")
  private @Nullable String file;

  @Option(
      names = "--sender",
      paramLabel = "NAME",
      description = "A sender, as wait names it, in place of FILE. It may be repeated.")
  private List<String> senders = new ArrayList<>();

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    String name = file;
    if ((name == null) == senders.isEmpty()) {
      throw new Failure(
          ErrorCode.USAGE, "skip needs either a FILE or --sender NAME. Give one of them.");
    }
    String reason = requireReason("skip");
    if (name == null) {
      return runner.run(
          RunSpec.changingTable("skip"), context -> SkipSenders.perform(context, senders));
    }
    // Try the argument as a path first, and then as a name below landing, as messages print it.
    List<Address> candidates = Lists.newArrayList(restate.address("FILE", name));
    Optional<Address> landing = runner.tableContext().settings().landing();
    landing.ifPresent(folder -> candidates.add(folder.child(name)));
    return runner.run(
        RunSpec.changingTable("skip").choosingFiles(true),
        context -> Skip.perform(context, candidates, reason));
  }
}
