package restate.extension.delta;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.archive.erasure.DataFileEraser;
import restate.commit.Run;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.record.BadFileException;
import restate.ledger.Ledger;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.report.Remainder;
import restate.storage.FileEntry;
import restate.storage.Location;

/**
 * A Delta copy that has left the configuration. An erasure takes its rows out in one commit, and
 * brings the copy no further.
 *
 * @param mark the last that the ledger has of it
 */
record FormerCopy(Run run, DataFileEraser eraser, DeltaState mark) {

  /** Cleans every former copy, and returns those that it must leave as they are. */
  static List<Remainder> cleanAll(Run run) {
    Map<String, DeltaState> marks =
        run.report().isDryRun() ? new HashMap<>() : DeltaState.ofEveryCopy(run.ledger());
    DeltaSettings.of(run.settings())
        .ifPresent(present -> marks.remove(present.location().toString()));
    List<Remainder> left = new ArrayList<>();
    for (DeltaState mark : marks.values()) {
      DataFileEraser eraser =
          new DataFileEraser(run.table().shape(), run.ledger().erasures().values(), false);
      new FormerCopy(run, eraser, mark).clean().ifPresent(left::add);
    }
    return left;
  }

  private Optional<Remainder> clean() {
    try {
      Location folder = run.folders().storage().open(Address.ofUri(mark.location()));
      DeltaLog log = new DeltaLog(folder);
      String id = run.ledger().id().orElseThrow();
      if (log.version() >= 0 && DeltaOwnership.isOwn(log, mark, id)) {
        eraseFrom(folder, log, id);
        return Optional.empty();
      }
      return hasValues(folder)
          ? Optional.of(remainder("whose log is not as restate left it", "you delete it"))
          : Optional.empty();
    } catch (BadFileException e) {
      return Optional.of(remainder("which has a file that cannot be read", "you delete it"));
    } catch (Failure e) {
      if (e.code() != ErrorCode.STORAGE_FAILED && e.code() != ErrorCode.CONFIG) {
        throw e;
      }
      return Optional.of(
          remainder(
              "which restate cannot reach (" + e.getMessage().lines().findFirst().orElse("") + ")",
              "you delete it, or give access to it and run restate erase --again --reason TEXT"));
    }
  }

  /** The new files keep their periods' old versions, so a later sync still replaces them. */
  private void eraseFrom(Location folder, DeltaLog log, String id) {
    Ledger ledger = run.ledger();
    Set<PeriodId> periods = new HashSet<>(ledger.erasures().periodsAfter(0));
    List<DeltaFile> added = new ArrayList<>();
    Set<String> removed = new HashSet<>();
    for (DeltaFile file : log.files()) {
      PeriodHour partition = file.partition(ledger.grain());
      PeriodId period = new PeriodId(partition.period());
      if (!periods.contains(period) && ledger.hasEveryVersionOf(period)) {
        continue;
      }
      Optional<Location.Content> cleaned = eraser.cleaned(folder.child(file.path()).statExisting());
      if (cleaned.isPresent()) {
        String path =
            DeltaFile.path(
                partition, ledger.grain(), file.version(), log.version() + 1, added.size());
        run.deleter().replace(folder.child(path), cleaned.get());
        FileEntry written = folder.child(path).statExisting();
        added.add(
            ParquetFooter.read(written, log.keys())
                .withBoundsOf(run.settings().eventTime())
                .describe(path, file.keys(), written));
        removed.add(file.path());
      }
    }
    if (!removed.isEmpty() || new LogHistory(log).newestQuotesRemovedFiles()) {
      long number = run.stamp().number();
      record(mark.beginning(log.version(), number));
      run.checkLock();
      long version =
          log.commitWithoutCheckpoint(
                  new DeltaLog.Commit(
                      log.schema().orElseThrow(),
                      log.keys(),
                      BoundedColumns.ofCopy(log.schema().orElseThrow(), run.settings().eventTime()),
                      Optional.of(Map.entry(id, number)),
                      added,
                      removed,
                      run.platform().clock().instant()))
              .getVersion();
      record(
          new DeltaState(
              mark.location(), version, mark.run(), mark.floor(), null, mark.erasures()));
    }
    new DeltaPurge(run, folder).perform(periods);
  }

  /** The ledger keeps up one copy's mark, which is that of the present copy if there is one. */
  private void record(DeltaState state) {
    if (run.ledger().state(DeltaLedger.PART).orElseThrow().location().equals(mark.location())) {
      state.recordIn(run);
    }
  }

  private boolean hasValues(Location folder) {
    if (!folder.exists()) {
      return false;
    }
    Map<String, FileEntry> files = new ParallelLister(folder).files();
    return files.values().stream()
        .anyMatch(file -> file.name().endsWith(".parquet") && eraser.cleaned(file).isPresent());
  }

  private Remainder remainder(String why, String until) {
    return new Remainder(
        "The former Delta copy in " + Wording.printable(mark.location()) + ", " + why, until);
  }
}
