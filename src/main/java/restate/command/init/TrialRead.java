package restate.command.init;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.archive.landing.FileNames;
import restate.config.Configuration;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.model.Grain;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.rows.RowReader;
import restate.storage.FileEntry;

/** Reads the top of some files with a drafted configuration, to warn of what a load would meet. */
final class TrialRead implements RowSink {
  private static final int FILES = 6;
  private static final int RECORDS_PER_FILE = 10_000;

  private @Nullable Reject first;
  private long records;
  private long rejected;
  private long stopAt;

  /** Ends the reading of a file. */
  private static final class Enough extends RuntimeException {}

  private TrialRead() {}

  static List<String> warnings(
      Configuration.Draft settings, FeedFiles files, Map<String, FileEntry> sample) {
    FileNames names = new FileNames(settings.source());
    ReadSpec readSpec = settings.readSpec();
    StorageLimits limits = StorageLimits.of(StorageFormat.ORC);
    RowShape shape =
        new RowShape(readSpec.storedColumns(), readSpec.eventTime(), Grain.HOUR, limits);
    List<String> warnings = new ArrayList<>();
    TrialRead trial = new TrialRead();
    for (String path : FeedFiles.spread(List.copyOf(sample.keySet()), FILES)) {
      FileEntry file = requireNonNull(sample.get(path));
      trial.stopAt = trial.records + RECORDS_PER_FILE;
      ReadHints hints = ReadHints.fresh(names.period(path, file));
      try {
        RowReader.read(InputFile.of(path, file, hints), readSpec, shape, trial, false);
      } catch (Refusal e) {
        warnings.add("A load would refuse " + e.getMessage());
      } catch (Enough e) {
        LoggerFactory.getLogger(TrialRead.class).debug("Read only the top of {}", path);
      }
    }
    if (trial.first != null) {
      warnings.add(
          Wording.number(trial.rejected)
              + " of "
              + Wording.count(trial.records, "record")
              + " tried would be rejected; see source.max-rejects. The first: "
              + trial.first);
    }
    List<String> strays =
        files.all().entrySet().stream()
            .filter(file -> names.period(file.getKey(), file.getValue()).isEmpty())
            .map(Map.Entry::getKey)
            .toList();
    if (!strays.isEmpty()) {
      warnings.add(
          "These have no period in their names, and would not be loaded: "
              + Wording.some(strays)
              + ". See source.file-pattern and source.ignore.");
    }
    return warnings;
  }

  @Override
  public void rows(RowBatch rows) {
    rows.forEach(row -> count());
  }

  @Override
  public void reject(Reject reject) {
    rejected++;
    first = first == null ? reject : first;
    count();
  }

  private void count() {
    if (++records >= stopAt) {
      throw new Enough();
    }
  }
}
