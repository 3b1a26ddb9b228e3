package restate.cli;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import restate.command.CommandRunner;
import restate.command.load.Skip;
import restate.config.Address;
import restate.extension.RunSpec;
import restate.report.RunReport;

@CommandGroup(CommandGroup.Job.REPAIR)
@Command(
    name = "skip",
    description = {
      "Excludes a bad landing file, so that the rest of its period can be loaded.",
      "It applies to the file's present bytes, which stay in the archive. A later file"
          + " of the same name with other bytes is not excluded. It needs --reason."
    },
    footer = "restate skip 2017011201-00002.txt --reason 'truncated by the producer'")
final class SkipCommand extends WritingCommand {
  @Parameters(paramLabel = "FILE", description = "Its path, or its name below landing.")
  private String file = "";

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    String reason = requireReason("skip");
    // Try the argument as a path first, and then as a name below landing, as messages print it.
    List<Address> candidates = Lists.newArrayList(restate.address("FILE", file));
    Optional<Address> landing = runner.tableContext().settings().landing();
    landing.ifPresent(folder -> candidates.add(folder.child(file)));
    return runner.run(
        RunSpec.changingTable("skip").choosingFiles(true),
        context -> Skip.perform(context, candidates, reason));
  }
}
