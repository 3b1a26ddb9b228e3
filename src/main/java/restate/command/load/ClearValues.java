package restate.command.load;

import static java.util.stream.Collectors.toCollection;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import restate.error.Wording;
import restate.input.FieldNames;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.model.ReadSpec;
import restate.report.RunReport;

/** Finds versions whose rows may hold, in the clear, a field that is masked today. */
final class ClearValues {
  private ClearValues() {}

  /** Returns the masked columns whose fields the version's own files show. */
  static Set<String> in(Version version, ReadSpec present) {
    return version.files().stream()
        .filter(file -> !file.name().equals(Version.RECOVERED_ROWS))
        .map(version::readSpecOf)
        .distinct()
        .flatMap(
            old ->
                present.shaping().masked().stream()
                    .filter(column -> shows(old, column, present.mapping().pathsOf(column))))
        .collect(toCollection(TreeSet::new));
  }

  /** Warns of the periods that no reprocess from the archive can mask. */
  static void warnOfPeriodsBeyondReach(Ledger ledger, ReadSpec present, RunReport report) {
    if (present.shaping().masked().isEmpty()) {
      return;
    }
    List<ProcessTime> periods =
        ledger.summaries().stream()
            .filter(summary -> summary.rows() > 0)
            .map(PeriodSummary::processTime)
            .filter(
                period ->
                    ledger
                        .period(period)
                        .current()
                        .filter(version -> isBeyondReach(version, present, ledger.cutoffs()))
                        .isPresent())
            .toList();
    if (!periods.isEmpty()) {
      report.warn(
          "The archive does not have the files of all their rows, so these periods may still hold the clear values of "
              + Wording.some(present.shaping().masked())
              + ": "
              + Wording.some(periods)
              + ". Reprocess each with --from DIR --missing drop, or with --empty.");
    }
  }

  private static boolean isBeyondReach(
      Version version, ReadSpec present, RetentionCutoffs cutoffs) {
    return !version.canBeRebuilt()
        || version.file(Version.RECOVERED_ROWS).isPresent()
        || (!cutoffs.keepsFilesOf(version.processTime()) && !in(version, present).isEmpty());
  }

  private static boolean shows(ReadSpec old, String column, List<String> paths) {
    List<String> clear =
        old.names().stream().filter(name -> !old.shaping().masked().contains(name)).toList();
    return clear.contains(column)
        || paths.stream()
            .filter(path -> !old.hiddenPaths().contains(path))
            .anyMatch(
                path ->
                    old.mapping().hasRest()
                        || clear.stream()
                            .flatMap(name -> old.mapping().pathsOf(name).stream())
                            .anyMatch(own -> overlap(own, path)));
  }

  /** Returns true if one path is the other or lies below it, in any spelling. */
  private static boolean overlap(String one, String other) {
    return Streams.zip(
            Splitter.on('.').splitToStream(one),
            Splitter.on('.').splitToStream(other),
            (left, right) -> FieldNames.essence(left).equals(FieldNames.essence(right)))
        .allMatch(same -> same);
  }
}
