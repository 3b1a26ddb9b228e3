package restate.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Lays out the help text: the commands grouped by purpose, and each command's own flags. */
final class Help {
  private Help() {}

  /** Lists the root's commands under their {@link CommandGroup} headings, above its flags. */
  static void groupCommands(CommandLine root) {
    List<String> keys = new ArrayList<>(root.getHelpSectionKeys());
    keys.removeAll(
        List.of(
            UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING,
            UsageMessageSpec.SECTION_KEY_COMMAND_LIST));
    keys.add(keys.indexOf(UsageMessageSpec.SECTION_KEY_OPTION_LIST_HEADING), "groups");
    UsageMessageSpec usage = root.getCommandSpec().usageMessage();
    usage
        .sectionKeys(keys)
        .optionListHeading("%nFlags:%n")
        .footer(
            "%nrestate COMMAND --help has a command's flags and examples. There, P is a period: the"
                + " hour in a file's name, as in 2017011201. P..Q includes both ends, and H is an"
                + " event hour.")
        .sectionMap()
        .put("groups", Help::groups);
  }

  private static String groups(CommandLine.Help help) {
    StringBuilder text = new StringBuilder();
    for (CommandGroup.Job job : CommandGroup.Job.values()) {
      text.append('\n').append(job.heading()).append(":\n");
      for (CommandLine command : help.commandSpec().subcommands().values()) {
        CommandSpec spec = command.getCommandSpec();
        CommandGroup group = spec.userObject().getClass().getAnnotation(CommandGroup.class);
        if (requireNonNull(group, spec.name()).value() == job) {
          String description = spec.usageMessage().description()[0];
          text.append(String.format(Locale.ROOT, "  %-13s %s\n", spec.name(), description));
        }
      }
    }
    return text.toString();
  }

  /**
   * Lays out a command's own help, which only names the global flags. The command cannot parse
   * afterwards.
   */
  static void shorten(CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    if (spec.parent() == null) {
      return;
    }
    List<OptionSpec> general =
        spec.options().stream().filter(option -> isGeneral(option, spec.root())).toList();
    general.forEach(spec::remove);
    UsageMessageSpec usage = spec.usageMessage();
    List<String> footer = new ArrayList<>();
    if (usage.footer().length > 0) {
      footer.add("%nExamples:");
      Stream.of(usage.footer()).forEach(example -> footer.add("  " + example));
    }
    footer.add(
        general.stream()
            .map(OptionSpec::longestName)
            .sorted()
            .collect(
                joining(", ", "%nIt also takes these, which restate --help explains:%n", ".")));
    usage
        .descriptionHeading("%n")
        .description(String.join("%n%n", usage.description()) + "%n")
        .footer(footer.toArray(String[]::new));
  }

  private static boolean isGeneral(OptionSpec option, CommandSpec root) {
    OptionSpec namesake = root.findOption(option.longestName());
    return namesake != null && namesake.paramLabel().equals(option.paramLabel());
  }
}
