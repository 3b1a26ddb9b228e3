package restate.testing.memory;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import restate.config.ReplaceMode;
import restate.datafile.FileSchema;
import restate.datafile.staging.StagedFile;
import restate.datafile.staging.StagingFiles;
import restate.datafile.staging.TableFileForm;
import restate.ledger.LedgerPosition;
import restate.ledger.Version;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.storage.Location;
import restate.storage.TableFolders;
import restate.table.Attempt;
import restate.table.PeriodReplacement;
import restate.table.Replacement;
import restate.table.TableRowCounts;

/** Replaces periods with the rows of the ORC files that the run has written. */
final class MemoryReplacement implements Replacement {
  private final MemoryDefinition table;
  private final Rejects rejects;
  private final Location folder;
  private final StagingFiles files;
  private final List<MemoryDefinition.Step> steps = new ArrayList<>();
  private List<PeriodReplacement> periods = List.of();

  MemoryReplacement(MemoryDefinition table, Attempt attempt, Rejects rejects) {
    TableFolders folders = table.access().folders();
    this.table = table;
    this.rejects = rejects;
    this.folder = folders.staging().child(folders.stagingPrefix() + attempt.id());
    this.files =
        new StagingFiles(
            table.schema().shape(),
            Integer.MAX_VALUE,
            Optional.of(new TableFileForm(FileSchema.NO_PERIOD, Map.of())));
    table.access().unlessDryRun(() -> files.writeTo(folder));
    attempt.onClose(folder::deleteQuietly);
  }

  @Override
  public StagingFiles files() {
    return files;
  }

  @Override
  public boolean canAppendTo(Version current) {
    PeriodId period = current.processTime();
    return table.appends()
        && isUntouched(period, TableRowCounts.recorded(table.access().ledger(), period));
  }

  @Override
  public Set<PeriodId> untouched(List<PeriodReplacement> candidates, Set<PeriodHour> near) {
    return candidates.stream()
        .filter(one -> isUntouched(one.period(), one.before()))
        .map(PeriodReplacement::period)
        .collect(toSet());
  }

  @Override
  public void replace(List<PeriodReplacement> chosen) {
    periods = List.copyOf(chosen);
  }

  @Override
  public void prepare() {
    for (PeriodReplacement one : periods) {
      String period = one.period().digits();
      if (one.change().replace() == ReplaceMode.DROP && !one.partitions().isEmpty()) {
        steps.add(
            new MemoryDefinition.Step(
                "DROP " + period, () -> table.data().drop(hour -> hour.period().equals(period))));
      }
      String verb = one.appends() ? "APPEND " : "REPLACE ";
      steps.add(new MemoryDefinition.Step(verb + period, () -> replaceRows(one)));
    }
  }

  @Override
  public void publish(Optional<LedgerPosition> position, Steps progress) {
    table.publish(position, progress, steps);
  }

  @Override
  public void prove() {
    table
        .access()
        .unlessDryRun(
            () -> periods.forEach(one -> PeriodHour.checkCounts(count(one.period()), one.after())));
  }

  /** The attempt deletes the staged files, and there are no others. */
  @Override
  public void close() {}

  private void replaceRows(PeriodReplacement one) {
    String period = one.period().digits();
    Map<PeriodHour, List<List<Object>>> rows = Maps.toMap(one.after().keySet(), this::staged);
    if (one.appends()) {
      table.data().append(rows);
    } else {
      table.data().replace(period, rows);
    }

    List<List<Object>> rejected = new ArrayList<>();
    if (one.version().rejected() > 0) {
      rejects.forEach(
          one.version(),
          reject ->
              rejected.add(
                  Arrays.asList(reject.file(), reject.line(), reject.reason(), reject.raw())));
    }
    boolean wanted =
        !rejected.isEmpty() || table.settings().source().maxRejects().amount().signum() > 0;
    table
        .rejects(wanted)
        .replace(
            period,
            rejected.isEmpty() ? Map.of() : Map.of(new PeriodHour(List.of(period)), rejected));
  }

  private List<List<Object>> staged(PeriodHour partition) {
    List<List<Object>> rows = new ArrayList<>();
    for (StagedFile file : files.files(new PeriodId(partition.period()))) {
      if (file.eventKey().equals(partition.eventKey())) {
        files
            .tableFormat()
            .read(
                files.locationOf(new PeriodId(partition.period()), file).statExisting(),
                batch -> batch.forEach(row -> rows.add(Arrays.asList(row.values()))));
      }
    }
    return rows;
  }

  private boolean isUntouched(PeriodId period, Map<PeriodHour, Long> committed) {
    return !table.data().isTouched(period.digits()) && count(period).equals(committed);
  }

  private SortedMap<PeriodHour, Long> count(PeriodId period) {
    return new MemoryScan(table::data, table.schema().shape(), Optional.empty())
        .count(List.of(period.digits()));
  }
}
