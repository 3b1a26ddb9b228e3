package restate.command.load;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.regex.Pattern;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.MissingSender;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.model.PeriodId;
import restate.report.ReportSection;

/** Stops the wait for senders. Each counts again once it has sent another period. */
public final class SkipSenders {
  private SkipSenders() {}

  /** Skips the senders that have these names, or have them as a part of their names. */
  public static void perform(RunContext context, List<String> given) {
    Run run = context.run();
    Ledger ledger = run.ledger();
    TableContext table = context.tableContext();
    context.replacer().finishInterrupted();
    List<String> known = table.senders(ledger);
    List<MissingSender> missing = table.missingSenders(ledger);
    List<String> names =
        given.stream().map(name -> resolve(name, known, missing)).distinct().toList();
    PeriodId newest = Lists.reverse(table.timeline().periods(ledger)).get(0).processTime();
    for (String name : names) {
      PeriodId after =
          missing.stream()
              .filter(sender -> sender.name().equals(name))
              .findAny()
              .map(MissingSender::through)
              .orElse(newest);
      record(run, name, after);
    }
    run.report()
        .put(
            ReportSection.ofEach(
                "skipped_senders",
                names,
                name ->
                    "No hour waits for sender "
                        + Wording.printable(name)
                        + " until it sends again."));
  }

  /** Records a skip, unless an earlier one reaches as far. */
  public static void record(Run run, String sender, PeriodId after) {
    if (run.ledger().senderSkips().stream()
        .noneMatch(old -> old.subject().equals(sender) && old.after().compareTo(after) >= 0)) {
      run.record(new Entry.SenderSkip(run.stamp(), sender, after));
    }
  }

  private static String resolve(String given, List<String> known, List<MissingSender> missing) {
    if (known.contains(given)) {
      return given;
    }
    Pattern part = Pattern.compile("(?<!\\p{Alnum})" + Pattern.quote(given) + "(?!\\p{Alnum})");
    List<String> found =
        known.stream().filter(name -> !given.isEmpty() && part.matcher(name).find()).toList();
    if (found.size() == 1) {
      return found.get(0);
    }
    String quoted = Wording.quoted(given);
    if (known.isEmpty()) {
      throw new Failure(
          ErrorCode.USAGE,
          "There is no sender "
              + quoted
              + ", since the names of the loaded files show none.\nIf they do name one, mark it in source.file-pattern with (?<sender>...).");
    }
    throw new Failure(
        ErrorCode.USAGE,
        found.isEmpty()
            ? "There is no sender "
                + quoted
                + ". The senders are "
                + Wording.some(known)
                + ".\n"
                + (missing.isEmpty()
                    ? "None is missing."
                    : "Missing: "
                        + Wording.some(Lists.transform(missing, MissingSender::name))
                        + ".")
            : quoted
                + " fits "
                + Wording.some(found)
                + ".\nGive each whole name its own --sender.");
  }
}
