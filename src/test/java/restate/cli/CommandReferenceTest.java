package restate.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringWriter;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import restate.error.ErrorCode;
import restate.error.Wording;
import restate.testing.GeneratedPage;
import restate.testing.Javadoc;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Makes the page of commands from the declarations that {@code --help} prints. */
class CommandReferenceTest {
  private static final String INTRODUCTION =
      """
      # Commands

      `restate COMMAND --help` prints the same text. `P` is a period, such as `2017011201`, `P..Q` is a range that
      includes both ends, and `H` is an event hour. Results go to standard output, and logs and progress to standard
      error. [JSON output](json.md) lists the fields that `--json` prints. The [common flags](#common-flags),
      [exit codes](#exit-codes) and [environment variables](#environment-variables) follow the commands.
      """;

  private static final String ENVIRONMENT =
      """

      ## Environment variables

      | Variable | Meaning |
      | --- | --- |
      | `RESTATE_CONFIG` | The configuration file, or a folder of them, to read when there is no `--config`. |
      | `RESTATE_URL` | The JDBC URL of HiveServer2. It overrides `hive.url`, and `--url` overrides both. |
      | `RESTATE_MASK_KEY` | The key for [masked columns](../shaping.md#masking). |
      | `RESTATE_HOME` | The folder of the local Hive and of the SQLite catalog, in place of `.restate`. |
      | `RESTATE_OPTS` | Options for the JVM, such as `-Xmx2g`. |
      | `RESTATE_CACHE` | The folder of the cache, or `none`. Default: the installation's `cache/` if that is writable, else `~/.cache/restate`. |
      | `JAVA_HOME` | The Java installation to use, in place of the `java` on the path. |
      | `HADOOP_CONF_DIR`, `HADOOP_CLASSPATH`, `HADOOP_USER_NAME`, `HADOOP_TOKEN_FILE_LOCATION`, `KRB5_CONFIG`, `KRB5CCNAME`, `AWS_*` | The usual settings of Hadoop, Kerberos and S3. See [Clusters](../clusters.md). |

      The cache has parsed classes, native libraries and each table's last estimate, so that restate starts faster.
      The first command takes about ten seconds to build it, and you may delete it at any time.

      For completion in bash, source `share/bash-completion/completions/restate` from the unpacked distribution.
      """;

  private final CommandSpec root =
      TestPipeline.inMemory()
          .newRestate(new StringWriter(), new StringWriter(), (step, subject) -> {})
          .parser()
          .getCommandSpec();

  @Test
  void pageIsUpToDate() {
    StringBuilder page = new StringBuilder(INTRODUCTION).append(index());
    for (CommandGroup.Job job : CommandGroup.Job.values()) {
      page.append("\n## " + job.heading() + "\n");
      commands(job).forEach(command -> page.append(section(command)));
    }
    page.append("\n## Common flags\n\nEvery command takes these, unless it has a flag of the same")
        .append(" name. For a table that exists, they can replace the configuration file.\n")
        .append(
            flags(root.args().stream().filter(arg -> !arg.equals(root.findOption("--version")))))
        .append("\nThe commands that change something also take these:\n")
        .append(
            flags(
                root.subcommands().get("expire").getCommandSpec().args().stream()
                    .filter(CommandReferenceTest::isForWriting)))
        .append(exitCodes())
        .append(ENVIRONMENT);

    GeneratedPage.check("commands.md", page.toString());
  }

  @Test
  void everyVariableOfTheSourceIsListed() {
    Pattern variable = Pattern.compile("RESTATE_[A-Z_]+");

    assertThat(
            TestFiles.files(Path.of("src/main")).stream()
                .flatMap(file -> variable.matcher(TestFiles.read(file)).results())
                .map(MatchResult::group)
                .distinct())
        .isNotEmpty()
        .allSatisfy(name -> assertThat(ENVIRONMENT).contains("`" + name + "`"));
  }

  private String index() {
    return GeneratedPage.table(
        List.of("Task", "Commands"),
        Stream.of(CommandGroup.Job.values())
            .map(
                job ->
                    List.of(
                        job.heading(),
                        commands(job)
                            .map(CommandReferenceTest::name)
                            .map(name -> "[" + name + "](#" + name.replace(' ', '-') + ")")
                            .collect(joining(", ")))));
  }

  /** Returns the commands under a heading, or the subcommands of those that have some. */
  private Stream<CommandSpec> commands(CommandGroup.Job job) {
    return root.subcommands().values().stream()
        .filter(top -> top.getCommand().getClass().getAnnotation(CommandGroup.class).value() == job)
        .flatMap(
            top ->
                top.getSubcommands().isEmpty()
                    ? Stream.of(top)
                    : top.getSubcommands().values().stream())
        .map(CommandLine::getCommandSpec);
  }

  private static String name(CommandSpec command) {
    return command.qualifiedName().substring("restate ".length());
  }

  private static String section(CommandSpec command) {
    String[] examples = command.usageMessage().footer();
    assertThat(examples).as("the examples in the footer of %s", name(command)).isNotEmpty();
    List<ArgSpec> own =
        command.args().stream()
            .filter(arg -> declarer(arg) != Restate.class && !isForWriting(arg))
            .toList();
    return "\n### "
        + name(command)
        + "\n\n"
        + markdown(command.usageMessage().description())
        + "\n\n```sh\n"
        + String.join("\n", examples)
        + "\n```\n"
        + (own.isEmpty() ? "" : flags(own.stream()))
        + (command.userObject() instanceof WritingCommand
            ? "\nIt also takes [`--dry-run`, `--lock-wait` and `--reason`](#common-flags).\n"
            : "");
  }

  private static String flags(Stream<ArgSpec> args) {
    return GeneratedPage.table(
        List.of("Argument", "Meaning"),
        args.map(
            arg ->
                List.of(
                    "`" + label(arg) + "`",
                    (arg.isOption() && arg.required() ? "Required. " : "")
                        + markdown(arg.description()))));
  }

  private static String label(ArgSpec arg) {
    String value =
        arg.paramLabel()
            + (arg.arity().max() > 1 || (arg.isPositional() && arg.isMultiValue()) ? "..." : "");
    String shown = arg.arity().min() == 0 ? "[" + value + "]" : value;
    if (!(arg instanceof OptionSpec option)) {
      return shown;
    }
    String names = String.join(", ", option.names());
    return option.arity().max() > 0
        ? names + " " + shown
        : option.negatable() ? names + ", " + names.replace("--", "--no-") : names;
  }

  private String exitCodes() {
    return "\n## Exit codes\n\nThe [runbook](../runbook.md) says what to do about each.\n"
        + GeneratedPage.table(
            List.of("Exit", "Meaning"),
            root.usageMessage().exitCodeList().entrySet().stream()
                .map(exit -> List.of(exit.getKey(), markdown(exit.getValue()))))
        + "\nWith `--json`, a failure also has an `error.code`:\n"
        + GeneratedPage.table(
            List.of("Exit", "`error.code`", "Meaning"),
            Stream.of(ErrorCode.values())
                .map(
                    code ->
                        List.of(
                            "" + code.exitStatus(),
                            "`" + Wording.label(code) + "`",
                            Javadoc.of(code))));
  }

  private static boolean isForWriting(ArgSpec arg) {
    return declarer(arg) == WritingCommand.class;
  }

  private static Class<?> declarer(ArgSpec arg) {
    return ((Field) arg.userObject()).getDeclaringClass();
  }

  /** Marks flags and variables as code. */
  private static String markdown(String... help) {
    return String.join(" ", help).replace("%%", "%").replaceAll("--[a-z-]+|\\$\\w+", "`$0`");
  }
}
