package restate.cli;

import static java.util.stream.Collectors.joining;

import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Keeps a command's help to its own flags, which those of every command would bury. */
public final class Help {
  private Help() {}

  /** The command can parse nothing afterwards. */
  public static void shorten(CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    if (spec.parent() == null) {
      return;
    }
    List<OptionSpec> general =
        spec.options().stream().filter(option -> isGeneral(option, spec.root())).toList();
    general.forEach(spec::remove);
    spec.usageMessage()
        .footer(
            general.stream()
                .map(OptionSpec::longestName)
                .sorted()
                .collect(
                    joining(", ", "%nIt also takes these, which restate --help explains:%n", ".")));
  }

  private static boolean isGeneral(OptionSpec option, CommandSpec root) {
    OptionSpec namesake = root.findOption(option.longestName());
    return namesake != null && namesake.paramLabel().equals(option.paramLabel());
  }
}
