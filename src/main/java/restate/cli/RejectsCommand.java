package restate.cli;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.check.RejectListing;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.model.PeriodRange;

@CommandGroup(CommandGroup.Job.REPAIR)
@Command(
    name = "rejects",
    description = {
      "Lists rejected rows, with the reason and the raw text.",
      "It covers loaded periods and refused ones. It needs no server and takes no lock."
    },
    footer = "restate rejects --process-time 2017011201")
final class RejectsCommand implements CliCommand {
  @Option(
      names = PeriodOption.FLAG,
      paramLabel = "P[..Q]",
      description = "Only this period, or this range.")
  private @Nullable String processTime;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    TableContext table = restate.tableContext();
    AtomicBoolean any = new AtomicBoolean();
    Optional<PeriodRange> range = PeriodOption.rangeIfGiven(table, processTime);
    RejectListing.list(
        table,
        range,
        item -> {
          any.set(true);
          output.element(
              item,
              () ->
                  item.processTime()
                      + (item.refused() ? " (refused) " : " ")
                      + Wording.printable(item.file())
                      + ", line "
                      + item.line()
                      + ": "
                      + item.reason()
                      + "\n    "
                      + Wording.printable(item.raw()));
        });
    output.endElements();
    if (!any.get() && !output.isJson()) {
      output.line("No rejects.");
      table.ledgers().open().refusals().stream()
          .filter(refused -> PeriodRange.allows(range, refused.subject()))
          .forEach(
              refused ->
                  output.line(
                      "Period "
                          + refused.processTime()
                          + " was last refused for another reason.\n"
                          + refused.reason()));
    }
    return Optional.empty();
  }
}
