package restate.command.load;

import java.util.List;
import restate.archive.landing.LandingFile;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.model.PeriodId;

/**
 * Refuses new files for a period that is still far off, since every period before it would be a
 * gap.
 */
final class FuturePeriodCheck {
  private FuturePeriodCheck() {}

  static void check(TableContext workspace, PeriodId period, List<LandingFile> fresh) {
    if (!fresh.isEmpty() && workspace.timeline().isFuture(period)) {
      String name = fresh.get(0).name();
      throw new Refusal(
          Wording.printable(name)
              + " is named for a period that starts more than a day from now.\nRename it, or set it aside: restate skip "
              + Wording.shellWord(name)
              + " --reason TEXT");
    }
  }
}
