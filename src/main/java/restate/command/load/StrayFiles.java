package restate.command.load;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.config.SourceSettings;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.landing.FileStates;
import restate.input.landing.Landing;
import restate.input.landing.LandingFile;
import restate.model.PeriodRange;
import restate.report.RunReport;

/** Reports the landing files whose names give no period. */
final class StrayFiles {
  private StrayFiles() {}

  /** Warns of names that do not fit the pattern, and refuses those that spell no real time. */
  static void report(
      Landing landing,
      Optional<PeriodRange> range,
      FileStates states,
      SourceSettings source,
      RunReport report) {
    List<String> unfit =
        landing.unfit().stream()
            .filter(file -> !states.isSkipped(file))
            .map(LandingFile::name)
            .toList();
    if (!unfit.isEmpty()) {
      report.warn(
          "No process time ("
              + source.period().shape()
              + ") in the name, so not loaded: "
              + Wording.some(unfit)
              + ". See source.period, source.file-pattern and source.ignore.");
    }
    landing.misnamed().stream()
        .filter(stray -> PeriodRange.allows(range, stray.digits()))
        .filter(stray -> !states.isSkipped(stray.file()))
        .collect(groupingBy(Landing.Misnamed::digits))
        .forEach(
            (digits, strays) ->
                report.refused(
                    digits,
                    0,
                    new Refusal(
                        strays.stream().map(Landing.Misnamed::advice).collect(joining("\n")))));
  }

  /** Warns of the files in a folder of corrections that are not used. */
  static void warnOfCorrections(Landing folder, RunReport report) {
    List<String> strays =
        Stream.concat(
                folder.unfit().stream(), folder.misnamed().stream().map(Landing.Misnamed::file))
            .map(LandingFile::name)
            .toList();
    if (!strays.isEmpty()) {
      report.warn("No process time in the name, so not used: " + Wording.some(strays) + ".");
    }
  }
}
