package restate.command.erase;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Version;
import restate.model.ErasedValues;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.read.unique.KeyStore;
import restate.report.Progress;
import restate.report.Remainder;
import restate.report.RunReport;
import restate.table.EventTable;
import restate.table.OldFiles;

/**
 * Erases records for good. The intent has only hashes, and every step finds its own work from them,
 * so the next writing command can finish an erasure that was interrupted:
 *
 * <ol>
 *   <li>{@link ArchivePass} rewrites the archived files.
 *   <li>{@link TablePass} replaces the periods, each in a transaction like any other.
 *   <li>{@link Leftovers}, the table's history and the ledger's free text are cleaned.
 *   <li>The extensions follow, at the end of the run.
 *   <li>{@link Remains} cleans what is left over, and names what it cannot.
 * </ol>
 */
public final class Erase {
  public static final RunSpec SPEC =
      RunSpec.loading("erase").finishingItself(Entry.ErasureIntent.KIND);

  private static final Remainder OLD_ACID_FILES =
      new Remainder(
          "The old files of the acid table",
          "Hive has compacted them. To see how that goes: restate query \"SHOW COMPACTIONS\". To ask and wait again: restate erase --again --reason TEXT");

  private final NavigableSet<PeriodId> periods = new TreeSet<>();
  private OldFiles.Compactions compacting = OldFiles.Compactions.NONE;
  private List<Remainder> inHistory = List.of();
  private boolean hasForeignRows;

  /** Erases the request's values. Without one, it looks again for all that were ever erased. */
  public void execute(RunContext context, Optional<ErasureRequest> request) {
    Run run = context.run();
    Ledger ledger = run.ledger();

    List<ReadSpec> readSpecs =
        Stream.concat(Stream.of(context.files().readSpec().get()), ledger.readSpecs())
            .distinct()
            .toList();
    RowShape shape =
        run.table()
            .shape()
            .withUnstored(
                readSpecs.stream()
                    .flatMap(spec -> spec.unstoredColumns().stream())
                    .distinct()
                    .toList());
    Optional<Spellings> spellings =
        request.map(given -> given.spell(shape, ledger, run.settings().shaping()));
    run.table().definition().checkLedger();
    CaseSurvey survey =
        spellings
            .map(given -> CaseSurvey.of(context, given, request.orElseThrow().cases()))
            .orElseGet(() -> new CaseSurvey(nothingNew(ledger), Optional.empty()));
    ErasedValues values =
        survey
            .values()
            .withComputed(
                spellings
                    .map(
                        given ->
                            new ComputedValues(given, run.settings().shaping().maskKey())
                                .under(readSpecs, survey.values().salt()))
                    .orElse(List.of()));
    List<ErasedValues> earlier = ledger.erasures().values();
    Map<PeriodId, Long> before =
        ledger.summaries().stream().collect(toMap(PeriodSummary::processTime, PeriodSummary::rows));
    run.fence();
    run.step(Progress.Step.INTENT, "the erasure");
    run.record(new Entry.ErasureIntent(run.stamp(), values));
    ArchivePass archive = carryOut(context, survey.archive());

    long rows = run.report().isDryRun() ? countRows(context) : rowsLost(before, ledger);
    List<String> inLanding = searchLanding(context, archive);
    List<Long> unmatched =
        spellings
            .map(given -> UnmatchedValues.report(context, given, values, earlier))
            .orElse(List.of());
    ErasureReceipt receipt =
        new ErasureReceipt(
            values.column(),
            request.map(ErasureRequest::size).orElse(0),
            unmatched,
            rows,
            archive.records(),
            archive.rewritten(),
            List.copyOf(periods),
            redact(archive.deleted(), ledger),
            redact(archive.shortened(), ledger),
            inLanding,
            List.of());
    run.report().detail(new ErasureReceipt.Detail(receipt));
    run.whenSucceeded(
        () -> {
          List<Remainder> remains = remains(context, request.map(any -> values), inLanding);
          run.report().detail(new ErasureReceipt.Detail(receipt.with(remains)));
        });
  }

  /**
   * Finishes the erasures in the ledger, for a command that is about something else. What remains
   * is told as warnings.
   */
  public static void finish(RunContext context) {
    Erase erase = new Erase();
    Run run = context.run();
    ArchivePass archive = erase.carryOut(context, Optional.empty());
    List<String> inLanding = searchLanding(context, archive);
    List<String> deleted =
        Stream.concat(
                archive.deleted().stream(),
                archive.shortened().stream().map(name -> "the unread parts of " + name))
            .toList();
    if (!deleted.isEmpty()) {
      run.report()
          .warn(
              "The erasure has deleted from the archive what it could not search: "
                  + Wording.printable(String.join(", ", redact(deleted, run.ledger())))
                  + ".");
    }
    if (!inLanding.isEmpty()) {
      warn(
          run,
          new Remainder(
              Wording.some(inLanding) + ", in landing",
              "the producer removes them. To list them all: restate erase --again --reason TEXT"));
    }
    run.whenSucceeded(
        () -> erase.remains(context, Optional.empty(), inLanding).forEach(left -> warn(run, left)));
  }

  /**
   * Waits, with no lock, for the compactions that {@link #execute} has asked for. It then fails the
   * report if anything that restate wrote may still have a value.
   */
  public void conclude(TableContext context, RunReport report, Duration timeout) {
    if (report.isDryRun()
        || report.failure().isPresent()
        || !(report.summary().detail() instanceof ErasureReceipt.Detail done)) {
      return;
    }
    List<Remainder> remains = new ArrayList<>(done.erasure().remains());
    if (!compacting.partitions().isEmpty()) {
      try (EventTable table = context.openTable(context.ledgers().open())) {
        if (table.oldFiles().await(compacting, timeout)) {
          remains.remove(OLD_ACID_FILES);
        }
      } catch (Failure e) {
        report.stopped(e);
      }
    }
    report.detail(new ErasureReceipt.Detail(done.erasure().with(remains)));
    if (!remains.isEmpty()) {
      report.stopped(
          new Failure(
              ErrorCode.NOT_COMPLETE,
              "The rows that restate loaded are erased, but a value may remain."
                  + remains.stream().map(left -> "\n" + left.line()).collect(joining())));
    }
  }

  private List<Remainder> remains(
      RunContext context, Optional<ErasedValues> request, List<String> inLanding) {
    List<Remainder> remains = new ArrayList<>(Remains.cleanAndList(context, request, inLanding));
    remains.addAll(inHistory);
    if (!compacting.partitions().isEmpty() && !context.run().report().isDryRun()) {
      remains.add(OLD_ACID_FILES);
    }
    Ledger ledger = context.run().ledger();
    request
        .map(ErasedValues::column)
        .filter(column -> context.table().shape().indexOf(column) < 0)
        .flatMap(column -> new UnstoredColumn(column, ledger, context.files()).unsearched())
        .ifPresent(remains::add);
    TablePass table = TablePass.of(context);
    if (context.run().report().isDryRun() ? table.isShared() : hasForeignRows) {
      table
          .foreignRows(request.map(List::of).orElseGet(ledger.erasures()::values))
          .ifPresent(remains::add);
    }
    return remains.stream()
        .map(left -> new Remainder(redactPaths(left.what(), ledger), left.until()))
        .distinct()
        .toList();
  }

  private static void warn(Run run, Remainder left) {
    run.report().warn("After the erasure, this remains: " + left.line());
  }

  static String redact(String text, Ledger ledger) {
    String clean = text;
    for (ErasedValues values : ledger.erasures().values()) {
      clean = values.redact(clean);
    }
    return clean;
  }

  /** A partition's name has its value in escaped form. */
  private static String redactPaths(String text, Ledger ledger) {
    String clean = redact(text, ledger);
    return Partition.readings(clean)
        .filter(plain -> !redact(plain, ledger).equals(plain))
        .map(plain -> Wording.printable(redact(plain, ledger)))
        .min(Comparator.comparing(String::length))
        .orElse(clean);
  }

  /** Returns the landing files that have erased values. */
  private static List<String> searchLanding(RunContext context, ArchivePass archive) {
    return redact(
        new LandingSearch(context.run(), context.files(), archive).perform(),
        context.run().ledger());
  }

  private ArchivePass carryOut(RunContext context, Optional<ArchivePass> survey) {
    Run run = context.run();
    Ledger ledger = run.ledger();
    run.report().showFileNamesAs(name -> redact(name, ledger));
    // From here on, no older copy of the ledger can bring the records back.
    if (ledger.binding().isPresent() && run.table().exists()) {
      run.publishPosition("the erasure");
    }
    try (KeyStore keys = KeyStore.of(run.folders().state(), run.deleter())) {
      ArchivePass archive = new ArchivePass(run, context.files(), context.files().eraser(), keys);
      survey.ifPresent(archive::relyOn);
      archive.perform();
      periods.addAll(archive.touched());
      run.unlessDryRun(() -> cleanAllElse(context, keys));
      inHistory =
          run.table()
              .oldFiles()
              .eraseHistory(periods, reject -> Leftovers.hasValue(reject, ledger));
      compacting = run.table().oldFiles().requestCompactions(periods);
      run.step(Progress.Step.COMMIT, "the erasure");
      run.record(new Entry.Erased(List.copyOf(periods)));
      return archive;
    }
  }

  private void cleanAllElse(RunContext context, KeyStore keys) {
    Run run = context.run();
    Ledger ledger = run.ledger();
    context.replacer().finishInterrupted();
    if (!ledger.unfinished().isEmpty()
        || ledger.maintenance().unfinishedWork().stream()
            .anyMatch(work -> !(work instanceof Entry.ErasureIntent))) {
      throw new Failure(
          ErrorCode.COUNT_MISMATCH,
          "The erasure waits for another change that is unfinished. See: restate status");
    }
    hasForeignRows = TablePass.of(context).perform(periods);
    // A run that was killed may have replaced a period that the archive does not have.
    long since = ledger.erasures().unfinishedSince();
    ledger.summaries().stream()
        .filter(period -> period.run() >= since)
        .flatMap(period -> ledger.period(period.processTime()).versions().stream())
        .filter(
            made -> made.run().number() >= since && made.version().kind() == Version.Kind.ERASURE)
        .forEach(made -> periods.add(made.version().processTime()));
    if (Lists.reverse(ledger.erasures().requests()).get(0).hashes().isEmpty()) {
      periods.addAll(ledger.erasures().periodsAfter(0));
    }
    run.fence();
    new Leftovers(run, context.files(), keys).remove();

    ledger.erasures().redactEntries(run::checkLock);
  }

  private long rowsLost(Map<PeriodId, Long> before, Ledger ledger) {
    return periods.stream()
        .mapToLong(period -> Math.max(before.getOrDefault(period, 0L) - ledger.rows(period), 0))
        .sum();
  }

  private long countRows(RunContext context) {
    SortedMap<String, Long> rows = TablePass.of(context).rowsToErase();
    context.run().ledger().periods(Optional.empty()).stream()
        .filter(period -> rows.containsKey(period.digits()))
        .forEach(periods::add);
    return rows.values().stream().mapToLong(Long::longValue).sum();
  }

  private static ErasedValues nothingNew(Ledger ledger) {
    if (ledger.erasures().requests().isEmpty()) {
      throw new Failure(
          ErrorCode.USAGE,
          "Nothing has ever been erased from this table. Pass --column and --value.");
    }
    ErasedValues last = Lists.reverse(ledger.erasures().requests()).get(0);
    return ErasedValues.of(last.column(), last.salt(), List.of());
  }

  private static List<String> redact(List<String> names, Ledger ledger) {
    return names.stream().map(name -> redact(name, ledger)).toList();
  }
}
