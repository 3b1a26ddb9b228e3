package restate.archive.erasure;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.archive.RejectStore;
import restate.archive.door.PeriodFiles;
import restate.archive.landing.LandingFile;
import restate.config.TableSettings;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.RunStamp;
import restate.ledger.Version;
import restate.model.Dialect;
import restate.model.ErasedValues;
import restate.model.Grain;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.StorageLimits;
import restate.report.PeriodResult;
import restate.report.RunReport;
import restate.rows.RowReader;
import restate.storage.ChecksumDelegate;
import restate.storage.FencedDeleter;
import restate.storage.HadoopStorage;
import restate.storage.Json;
import restate.storage.Location;
import restate.storage.TableFolders;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/** A state folder with one archived file. */
final class OneFileArchive {
  static final PeriodId PERIOD = new PeriodId("2017011200");

  final Ledger ledger;
  final RowShape shape;
  final ArchiveEraser eraser;
  final PeriodFiles files;
  Runnable connect = () -> {};
  PeriodRequest.Input input;

  OneFileArchive(Path folder, String yaml, String name, byte[] bytes) {
    new TestPipeline(folder).configure(yaml);
    TableSettings settings = TestSettings.read(folder, Map.of(MaskKey.VARIABLE, "key")).table();
    Location state = TestLocations.of(folder.resolve("state"));
    LandingFile file =
        LandingFile.given(
            name,
            TestLocations.of(TestFiles.write(folder.resolve(name), bytes)).stat().orElseThrow());
    ledger = TestLedgers.open(state);
    shape = new RowShape(settings.columns(), "event_time", Grain.HOUR, StorageLimits.of(null));

    Archive archive = new Archive(state, ChecksumDelegate.NONE, FencedDeleter.UNLOCKED);
    files =
        PeriodFiles.open(
            new TableFolders(settings, new HadoopStorage(() -> {})),
            ledger,
            archive,
            new RejectStore(state, FencedDeleter.UNLOCKED),
            () -> {
              connect.run();
              return settings.readSpec(settings.columns());
            },
            () -> shape,
            any -> true,
            new RunReport(false),
            (step, subject) -> {});
    eraser = files.eraser();
    input =
        new PeriodRequest.Input(
            name,
            archive.take(PERIOD, List.of(file), () -> {}).get(file),
            true,
            settings.readSpec(settings.columns()),
            PeriodResult.Source.LANDING);
  }

  /**
   * Has the file read as one that a version has, with this dialect or, as in release 0.1.0, none.
   */
  void markLoaded(long records, @Nullable Dialect dialect) {
    Archive.ArchivedFile copy = input.copy();
    input =
        new PeriodRequest.Input(
            input.name(),
            copy,
            true,
            input.readSpec(),
            input.origin(),
            new Version.SourceFile(
                input.name(), copy.sha256(), copy.size(), true, 0, records, dialect, 0, null));
  }

  void erase(String column, String... values) {
    erase(ErasedValues.of(column, "salt", List.of(values)));
  }

  void erase(ErasedValues values) {
    ledger.append(
        new Entry.ErasureIntent(
            new RunStamp(ledger.lastRun() + 1, "erase", Instant.EPOCH, "test", null), values));
    input = input.readFrom(eraser.clean(PERIOD, input));
  }

  List<String> read(boolean withReasons) {
    List<String> items = new ArrayList<>();
    RowReader.read(
        input.open(PERIOD, Optional.empty(), position -> {}),
        input.readSpec(),
        shape,
        new RowSink() {
          @Override
          public void rows(RowBatch rows) {
            rows.forEach(row -> items.add(Json.text(row.values())));
          }

          @Override
          public void reject(Reject reject) {
            items.add(reject.line() + " " + (withReasons ? reject.reason() : "") + reject.raw());
          }
        });
    return items;
  }
}
