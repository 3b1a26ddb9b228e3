package restate.command.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.commit.Run;
import restate.error.Refusal;
import restate.extension.RunContext;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Dialect;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.read.PeriodReader;
import restate.reconcile.ArchiveReplay;
import restate.rows.ReadResult;
import restate.rows.compare.RowFilter;

/**
 * {@code reprocess --diff}: compares the rows that periods have with those that a dry run gives
 * them. A file that both sides read alike is left out. The new rows of the others are noted as the
 * dry run reads them.
 */
public final class RowDiff {
  private final Run run;
  private final Ledger before;
  private final PeriodFiles files;
  private final PeriodReader newRows;
  private final SortedMap<PeriodId, Reading> readings = new TreeMap<>();
  private final DiffSide next;
  private final Map<Heard, DiffSide.Span> heard = new HashMap<>();
  private boolean showsOldRows = true;

  /** A file that the dry run has read. */
  private record Heard(PeriodId period, PeriodRequest.Input input) {}

  /** A period's files, and the version that they give. */
  private record Reading(PeriodRequest request, Version version) {
    /** With {@code unique}, a file's rows depend on the other files. */
    boolean hasIndependentFiles() {
      return version.duplicates() == null && request.kept().isEmpty();
    }

    /** Returns requests for all rows but those of the files that the other reads alike. */
    List<PeriodRequest> partsBeyond(Optional<Reading> other) {
      if (!hasIndependentFiles()) {
        return List.of(request);
      }
      Set<Source> shared =
          other
              .filter(Reading::hasIndependentFiles)
              .map(one -> Set.copyOf(one.sources().values()))
              .orElse(Set.of());
      Map<String, Source> own = sources();
      return request.inputs().stream()
          .filter(input -> !shared.contains(own.get(input.name())))
          .map(input -> request.withInputs(List.of(input)))
          .toList();
    }

    private Map<String, Source> sources() {
      Map<String, Version.SourceFile> read =
          Maps.uniqueIndex(version.files(), Version.SourceFile::name);
      return request.inputs().stream()
          .collect(
              toMap(
                  PeriodRequest.Input::name,
                  input ->
                      new Source(
                          input.name(),
                          input.copy(),
                          input.readSpec(),
                          requireNonNull(read.get(input.name())).dialect())));
    }
  }

  /** Passes on everything, and gives the rows to a second sink too. */
  private record Tee(RowSink sink, RowSink second) implements RowSink {
    @Override
    public void rows(RowBatch rows) {
      sink.rows(rows);
      second.rows(rows);
    }

    @Override
    public void reject(Reject reject) {
      sink.reject(reject);
    }

    @Override
    public void dropped() {
      sink.dropped();
    }
  }

  /** All that decides which rows a file gives. */
  private record Source(
      String name, Archive.ArchivedFile copy, ReadSpec readSpec, @Nullable Dialect dialect) {}

  private RowDiff(RunContext context) {
    this.run = context.run();
    this.before = context.tableContext().ledgers().open();
    this.files = context.files();
    this.newRows = context.reader();
    this.next =
        new DiffSide((part, sink) -> newRows.rows(part, kept(sink)), () -> run.table().shape());
    // Tasks would pass no rows through a tap, and a tap would see the duplicates.
    if (run.settings().yarn().isEmpty() && run.settings().shaping().unique().isEmpty()) {
      newRows.readThrough(this::overhear);
    }
    newRows.listen(
        (request, version) -> readings.put(request.period(), new Reading(request, version)));
  }

  /** Does the work of a dry run, and adds the differences that it would make to the report. */
  public static void of(RunContext context, Consumer<RunContext> work) {
    RowDiff diff = new RowDiff(context);
    try (diff.next) {
      work.accept(context);
      Restatement.perform(context);
      diff.report();
    }
  }

  /**
   * Notes a file's new rows as the dry run reads them, unless they are likely to be its old ones.
   */
  private ReadResult overhear(
      PeriodId period,
      PeriodRequest.Input input,
      RowSink sink,
      BiFunction<PeriodRequest.Input, RowSink, ReadResult> reading) {
    if (before.period(period).current().filter(old -> has(old, input)).isPresent()) {
      return reading.apply(input, sink);
    }
    AtomicReference<ReadResult> result = new AtomicReference<>();
    heard.put(
        new Heard(period, input),
        next.note(rows -> result.set(reading.apply(input, new Tee(sink, kept(rows))))));
    return requireNonNull(result.get());
  }

  private static boolean has(Version version, PeriodRequest.Input input) {
    return version
        .file(input.name())
        .filter(
            file ->
                file.sha256().equals(input.copy().sha256())
                    && version.readSpecOf(file).equals(input.readSpec()))
        .isPresent();
  }

  private void report() {
    RowShape shape = run.table().shape();
    DiffResult result;
    try (ArchiveReplay replay =
            new ArchiveReplay(
                run.table(), before, shape, run.progress(), files.archive().checksumDelegate());
        DiffSide old =
            new DiffSide((part, sink) -> replay.reader().rows(part, kept(sink)), () -> shape)) {
      readings.forEach(
          (period, reading) -> {
            try {
              add(
                  reading,
                  before.period(period).current().map(version -> again(version, replay)),
                  old);
            } catch (Refusal refusal) {
              run.report().refused(period.digits(), before.rows(period), refusal);
            }
          });
      result = DiffSummary.of(shape, old, next, showsOldRows);
    }
    if (!showsOldRows) {
      run.report()
          .warn(
              "Removed rows are not shown, since they may hold fields that are now masked or ignored.");
    }
    run.report().clearPlan();
    run.report().detail(result);
  }

  /** Adds a period's rows to both sides, or to neither. */
  private void add(Reading reading, Optional<Reading> current, DiffSide old) {
    List<PeriodRequest> oldParts =
        current.map(one -> one.partsBeyond(Optional.of(reading))).orElse(List.of());
    List<PeriodRequest> newParts = reading.partsBeyond(current);
    List<DiffSide.Span> oldRows = oldParts.stream().map(old::note).toList();
    List<DiffSide.Span> nextRows = newParts.stream().map(part -> rowsOf(part, reading)).toList();
    Streams.forEachPair(oldParts.stream(), oldRows.stream(), old::add);
    Streams.forEachPair(newParts.stream(), nextRows.stream(), next::add);
  }

  private DiffSide.Span rowsOf(PeriodRequest part, Reading reading) {
    DiffSide.Span known =
        reading.hasIndependentFiles()
            ? heard.get(new Heard(part.period(), part.inputs().get(0)))
            : null;
    return known != null ? known : next.note(part);
  }

  private Reading again(Version old, ArchiveReplay replay) {
    if (!old.canBeRebuilt() || files.archive().hasExpired(old, before.cutoffs())) {
      throw new Refusal(
          "The archive does not have its present rows, so they cannot be compared. For the counts, use --dry-run.");
    }
    List<String> hidden = run.table().readSpec().hiddenPaths();
    showsOldRows &=
        old.readSpecs().stream().allMatch(spec -> spec.hiddenPaths().containsAll(hidden));
    return new Reading(replay.requestOf(old), old);
  }

  private RowSink kept(RowSink sink) {
    return RowFilter.from(before.cutoffs().table(), sink);
  }
}
