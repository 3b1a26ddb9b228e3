package restate.command.adopt;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import restate.commit.Run;
import restate.config.ReplaceMode;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.archive.Archive;
import restate.input.archive.PeriodFiles;
import restate.input.archive.PeriodRequest;
import restate.input.archive.RecoveredRows;
import restate.input.archive.RowFingerprints;
import restate.input.landing.FileStates;
import restate.input.landing.Landing;
import restate.input.landing.LandingFile;
import restate.ledger.FileFingerprint;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.report.PeriodResult;
import restate.report.RunReport;
import restate.stage.PeriodReader;
import restate.table.ArchiveComparison;
import restate.table.RowDump;
import restate.table.TableSql;

/**
 * Explains one period's rows in the table by the files that are available. A file belongs to the
 * period if the table has all its rows. The rows that are left over become {@link RecoveredRows}.
 */
final class PeriodReconciliation {
  private final Run run;
  private final PeriodFiles files;
  private final PeriodReader reader;
  private final ProcessTime period;
  private final PeriodHistory history;
  private final Optional<Landing> landing;
  private final Optional<Instant> lastChange;
  private final RecoveredRows recovery;
  private final Map<String, PeriodRequest.Input> inputs = new TreeMap<>();
  private final List<FileFingerprint> taken = new ArrayList<>();
  private final List<LandingFile> notInTable = new ArrayList<>();

  /** {@code lastChange} is the time at which the table last changed, if that is known. */
  PeriodReconciliation(
      Run run,
      PeriodFiles files,
      PeriodReader reader,
      RecoveredRows recovery,
      ProcessTime period,
      Optional<Landing> landing,
      Optional<Instant> lastChange) {
    this.run = run;
    this.period = period;
    this.history = run.ledger().period(period);
    this.landing = landing;
    this.lastChange = lastChange;
    this.files = files;
    this.reader = reader;
    this.recovery = recovery;
  }

  /**
   * Returns the change that records the period, or empty if the table's rows cannot be exported
   * exactly. Throws a {@link Refusal} if it is in doubt which files the rows came from.
   */
  Optional<PeriodChange> change(ArchiveComparison comparison) {
    TableSql table = comparison.counts().sql(List.of(period.digits()));
    PeriodRequest.Input all =
        recovery.fetch(
            table.shape(),
            out ->
                new RowDump(table).write(comparison.table().session(), period, row -> true, out));
    Optional<RowFingerprints> inTable = rowsOf(all);
    if (inTable.isEmpty()) {
      return Optional.empty();
    }
    RowFingerprints unexplained = inTable.get();
    boolean withdrawn = unexplained.size() == 0;
    explainByFiles(unexplained);
    if (unexplained.size() > 0) {
      checkNoneMayBeInTable();
    }
    recovery.keep(period, all, unexplained).ifPresent(rest -> inputs.put(rest.name(), rest));
    all.copy().location().deleteQuietly();
    PeriodRequest request =
        new PeriodRequest(
            period,
            Version.Kind.ADOPT,
            null,
            ReplaceMode.OVERWRITE,
            List.copyOf(inputs.values()),
            null,
            taken,
            List.of());
    if (!comparison.givesTableRows(request)) {
      return Optional.empty();
    }
    report(withdrawn, unexplained.size());
    Version version = reader.count(request, history.versions().size() + 1);
    return Optional.of(
        new PeriodChange(version, ReplaceMode.OVERWRITE, taken, List.of())
            .affecting(reader.deduplicator().affectedBy(version)));
  }

  /**
   * Removes the rows that files explain. Files that the ledger knows by name come first, largest
   * first, since a table that has all of a file also has all of a shorter form of it. New files
   * come last, so that one which repeats a loaded file is not mistaken for it.
   */
  private void explainByFiles(RowFingerprints unexplained) {
    FileStates states = new FileStates(run.ledger());
    Map<FileStates.State, List<LandingFile>> waiting =
        landing.stream()
            .flatMap(folder -> folder.files(period).stream())
            .collect(groupingBy(file -> states.afterReading(period, file)));
    List<LandingFile> pending = waiting.getOrDefault(FileStates.State.PENDING, List.of());
    if (!pending.isEmpty()) {
      throw new Refusal(
          Wording.printable(pending.get(0).name()) + " is pending. Adopt again when it is ready.");
    }
    List<LandingFile> fresh = waiting.getOrDefault(FileStates.State.NEW, List.of());
    List<LandingFile> changed = waiting.getOrDefault(FileStates.State.CHANGED, List.of());
    Map<LandingFile, PeriodRequest.Input> offered =
        Maps.toMap(Iterables.concat(changed, fresh), this::archive);
    explain(Stream.concat(changed.stream().map(offered::get), archived()), unexplained);
    explain(fresh.stream().map(offered::get), unexplained);
    offered.forEach(
        (file, input) -> {
          PeriodRequest.Input inTable = inputs.get(file.name());
          if (inTable != null && inTable.copy().sha256().equals(input.copy().sha256())) {
            taken.add(file.fingerprint(input.copy().sha256()));
          } else if (fresh.contains(file)) {
            notInTable.add(file);
          }
        });
  }

  private PeriodRequest.Input archive(LandingFile file) {
    Archive.ArchivedFile copy = files.copy(period, List.of(file)).get(file);
    if (copy == null) {
      throw new Refusal(Wording.printable(file.name()) + " is changing. Adopt again later.");
    }
    return new PeriodRequest.Input(
        file.name(), copy, true, files.readSpec().get(), PeriodResult.Source.LANDING);
  }

  /** Returns every version's files, newest first, with their recorded and the current settings. */
  private Stream<PeriodRequest.Input> archived() {
    List<Version> versions =
        Stream.concat(
                history.versions().stream().map(PeriodHistory.Committed::version),
                history.unfinished().stream().map(PeriodChange::version))
            .toList();
    Map<List<Object>, PeriodRequest.Input> distinct = new LinkedHashMap<>();
    for (Version version : Lists.reverse(versions)) {
      for (Version.SourceFile file : version.files()) {
        if (!file.name().equals(RecoveredRows.NAME) && files.isAtHand(period, file)) {
          PeriodRequest.Input recorded = files.recorded(version, file);
          Stream.of(recorded, recorded.readWith(files.readSpec().get()))
              .forEach(
                  input ->
                      distinct.putIfAbsent(
                          List.of(file.name(), file.sha256(), input.readSpec()), input));
        }
      }
    }
    return distinct.values().stream();
  }

  /** Accepts each candidate whose rows are all unexplained. An empty file proves nothing. */
  private void explain(Stream<PeriodRequest.Input> candidates, RowFingerprints unexplained) {
    candidates
        .flatMap(
            input ->
                rowsOf(input)
                    .filter(rows -> rows.size() > 0)
                    .map(rows -> Map.entry(input, rows))
                    .stream())
        .sorted(Comparator.comparingInt(candidate -> -candidate.getValue().size()))
        .forEachOrdered(
            candidate -> {
              String name = candidate.getKey().name();
              if (!inputs.containsKey(name)
                  && unexplained.removeIfAllPresent(candidate.getValue())) {
                inputs.put(name, candidate.getKey());
              }
            });
  }

  private Optional<RowFingerprints> rowsOf(PeriodRequest.Input input) {
    try {
      return Optional.of(recovery.rowsOf(period, input));
    } catch (Refusal unreadable) {
      return Optional.empty();
    }
  }

  /**
   * Refuses the period if the leftover rows could be those of an unmatched landing file, corrected
   * or read with other settings.
   */
  private void checkNoneMayBeInTable() {
    List<String> doubtful =
        notInTable.stream()
            .filter(file -> file.listed().size() > 0)
            .filter(
                file ->
                    lastChange
                        .map(time -> !Instant.ofEpochMilli(file.listed().modified()).isAfter(time))
                        .orElse(true))
            .map(LandingFile::name)
            .toList();
    if (!doubtful.isEmpty()) {
      throw new Refusal(
          "The table has rows that no file explains. They could be a correction of "
              + Wording.some(doubtful)
              + ", which may have been in landing when the table last changed.\nIf they are, set it aside: restate skip "
              + Wording.shellWord(doubtful.get(0))
              + " --reason TEXT\nIf it has never been loaded, move it out of landing until the take-over is done.");
    }
  }

  private void report(boolean withdrawn, long recovered) {
    RunReport report = run.report();
    List<String> left =
        history.current().stream()
            .flatMap(version -> version.files().stream())
            .filter(file -> file.records() > 0 && !inputs.containsKey(file.name()))
            .map(Version.SourceFile::name)
            .toList();
    if (!left.isEmpty()) {
      report.warn(
          (withdrawn
                  ? "The table has no rows of " + period + ", so it counts as withdrawn."
                  : "The table does not have all the rows of "
                      + Wording.some(left)
                      + ", which is no longer part of "
                      + period
                      + ".")
              + " If the table is wrong: "
              + (files.settings().landing().isPresent()
                  ? "restate rollback --process-time " + period
                  : "restate load"));
    }
    if (recovered > 0) {
      report.warn(
          "No file at hand gives "
              + Wording.count(recovered, "row")
              + " of "
              + period
              + ". They are kept in the archive as "
              + RecoveredRows.NAME
              + ".");
    }
  }
}
