package restate.command.adopt;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedMap;
import restate.commit.Run;
import restate.config.ReplaceMode;
import restate.config.SourceSettings;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.archive.Archive;
import restate.input.archive.PeriodFiles;
import restate.input.archive.PeriodRequest;
import restate.input.landing.FileStates;
import restate.input.landing.Landing;
import restate.input.landing.LandingFile;
import restate.input.values.IsoTimes;
import restate.ledger.FileFingerprint;
import restate.ledger.PeriodChange;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.ProcessTime;
import restate.report.PeriodResult;
import restate.stage.PeriodReader;

/** Builds the version of one adopted period, from Hive's counts and its files in landing. */
record AdoptedVersion(
    Run run, SourceSettings source, PeriodFiles periodFiles, PeriodReader reader) {
  PeriodChange change(
      Optional<Landing> landing,
      ProcessTime period,
      SortedMap<EventHour, Long> hours,
      List<String> newestTimes) {
    List<FileFingerprint> taken = new ArrayList<>();
    List<PeriodRequest.Input> inputs = archive(landing, period, taken);
    Optional<Version> read = read(period, inputs);
    // Rejects explain a difference only if the counts of the good rows match Hive's exactly.
    Optional<Version> same = read.filter(found -> run.ledger().cutoffs().kept(found).equals(hours));
    List<Version.SourceFile> files =
        read.map(Version::files)
            .orElseGet(
                () ->
                    inputs.stream()
                        .map(
                            i ->
                                new Version.SourceFile(
                                    i.name(),
                                    i.copy().sha256(),
                                    i.copy().size(),
                                    true,
                                    0,
                                    0,
                                    null,
                                    0,
                                    null))
                        .toList());
    Instant end = source.period().end(period, source.nameZone());
    Version version =
        new Version(
            period,
            run.ledger().period(period).versions().size() + 1,
            Version.Kind.ADOPT,
            null,
            List.of(periodFiles.readSpec().get()),
            files,
            same.map(Version::hours).orElse(hours),
            same.map(Version::rejected).orElse(0L),
            same.map(Version::rejects).orElse(null),
            newestTimes.stream()
                .flatMap(text -> IsoTimes.fromHive(text).stream())
                .filter(time -> !time.isAfter(end))
                .max(Comparator.naturalOrder())
                .orElse(null),
            same.map(Version::dropped).orElse(0L),
            null,
            same.map(Version::nulls).orElse(null));
    if (!files.isEmpty() && !version.canBeRebuilt()) {
      run.report()
          .warn(
              String.format(
                  Locale.ROOT,
                  "Period %s has %s in Hive and %s in its landing files. If the files are right:"
                      + " restate reprocess --process-time %s",
                  period,
                  Wording.count(version.rows(), "row"),
                  Wording.number(version.records()),
                  period));
    }
    return new PeriodChange(version, ReplaceMode.OVERWRITE, taken, List.of())
        .affecting(reader.deduplicator().affectedBy(version));
  }

  private List<PeriodRequest.Input> archive(
      Optional<Landing> landing, ProcessTime period, List<FileFingerprint> taken) {
    FileStates states = new FileStates(run.ledger());
    List<PeriodRequest.Input> inputs = new ArrayList<>();
    for (LandingFile file : landing.map(folder -> folder.files(period)).orElse(List.of())) {
      if (file.waitingFor().isPresent()) {
        // Left unrecorded, a file that Hive already has would be loaded again as a straggler.
        throw new Refusal(
            Wording.printable(file.name() + " is pending: " + file.waitingFor().get())
                + ". Adopt again when it is ready.");
      }
      if (!states.isSkipped(file)) {
        Archive.ArchivedFile copy =
            Optional.ofNullable(periodFiles.copy(period, List.of(file)).get(file))
                .orElseThrow(
                    () ->
                        new Refusal(
                            Wording.printable(file.name()) + " is changing. Adopt again later."));
        inputs.add(
            new PeriodRequest.Input(
                file.name(),
                copy,
                true,
                periodFiles.readSpec().get(),
                PeriodResult.Source.LANDING));
        taken.add(file.fingerprint(copy.sha256()));
      }
    }
    return inputs;
  }

  /** Returns the version that the files give, or empty, with a warning, if they are unreadable. */
  private Optional<Version> read(ProcessTime period, List<PeriodRequest.Input> inputs) {
    PeriodRequest request =
        new PeriodRequest(
            period,
            Version.Kind.ADOPT,
            null,
            ReplaceMode.OVERWRITE,
            inputs,
            null,
            List.of(),
            List.of());
    try {
      return Optional.of(reader.count(request, 0));
    } catch (Refusal refusal) {
      run.report().warn(refusal.getMessage());
      return Optional.empty();
    }
  }
}
