package restate.archive.erasure;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.List;
import restate.archive.PeriodRequest;
import restate.archive.landing.LandingFile;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.PeriodHistory;
import restate.model.ErasedValues;
import restate.report.PeriodResult;
import restate.rows.folder.FolderFields;

/**
 * Refuses a new file that would lose its records to an erasure that was meant for another. Files
 * with the same bytes share an archived copy, even if only one is below an erased value's folder.
 */
final class SharedCopyCheck {
  private SharedCopyCheck() {}

  static void check(
      List<PeriodRequest.Input> inputs, PeriodHistory history, List<ErasedValues> erased) {
    SetMultimap<String, String> rewritten = HashMultimap.create();
    history
        .files()
        .filter(file -> file.erased() > 0)
        .forEach(file -> rewritten.put(file.sha256(), file.name()));
    inputs.stream()
        .filter(input -> input.copy().erased() > 0)
        .forEach(input -> rewritten.put(input.copy().sha256(), input.name()));
    for (PeriodRequest.Input input : inputs) {
      List<String> fields =
          erased.stream()
              .flatMap(values -> input.readSpec().mapping().pathsBehind(values.column()).stream())
              .toList();
      for (String other : rewritten.get(input.copy().sha256())) {
        if (input.origin() != PeriodResult.Source.ARCHIVE
            && FolderFields.of(input.name()).differsIn(fields, FolderFields.of(other))) {
          throw new Refusal(
              Wording.printable(input.name() + " has the bytes of " + other)
                  + ", so the two would share one archived copy, and records have been erased from that."
                  + "\nGive it other bytes, for example by compressing it, or set it aside: "
                  + LandingFile.skipCommand(input.name()));
        }
      }
    }
  }
}
