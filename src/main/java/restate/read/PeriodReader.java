package restate.read;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import restate.archive.Archive;
import restate.archive.InputTap;
import restate.archive.PeriodRequest;
import restate.archive.RejectStore;
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.datafile.staging.PeriodWriter;
import restate.datafile.staging.StagingFiles;
import restate.error.Refusal;
import restate.format.InputFile;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.UniqueKey;
import restate.read.partition.EventHourPartitioner;
import restate.read.partition.ReadRules;
import restate.read.redelivery.PeriodSamples;
import restate.read.redelivery.SampleStore;
import restate.read.task.DistributedRead;
import restate.read.task.DistributedReader;
import restate.read.task.TaskChecksums;
import restate.read.task.TaskRunner;
import restate.read.unique.Deduplicator;
import restate.read.unique.DuplicateFilter;
import restate.read.unique.FileKeys;
import restate.read.unique.KeyCollector;
import restate.read.unique.KeyStore;
import restate.report.Progress;
import restate.rows.RowReader;
import restate.storage.FencedDeleter;
import restate.storage.Location;

/** Reads a period's files, leaves out the duplicates, and stages the rows. */
public final class PeriodReader {
  private final TableSettings settings;
  private final Progress progress;
  private final Supplier<RowShape> tableShape;
  private final Stores stores;
  private final Ledger ledger;
  private final Consumer<String> warnings;
  private final Deduplicator deduplicator;
  private final Optional<DistributedReader> distributed;
  private BiConsumer<PeriodRequest, Version> listener = (request, version) -> {};
  private final InputReader inputs;

  /**
   * Where the reader finds earlier periods, and keeps what it finds besides rows.
   *
   * @param tasks what reads the files, unless this process does
   */
  public record Stores(
      Archive archive,
      Supplier<Optional<Location>> landing,
      RejectStore rejects,
      KeyStore keys,
      SampleStore samples,
      Optional<TaskRunner> tasks) {
    public static Stores writable(
        Location state,
        Supplier<Optional<Location>> landing,
        Optional<TaskRunner> tasks,
        FencedDeleter deleter) {
      Archive archive = new Archive(state, TaskChecksums.of(tasks), deleter);
      return new Stores(
          archive,
          landing,
          new RejectStore(state, deleter),
          KeyStore.of(state, deleter),
          SampleStore.of(archive),
          tasks);
    }

    /** Returns stores that change nothing in the state folder. */
    public static Stores readOnly(
        Location state, Supplier<Optional<Location>> landing, Optional<TaskRunner> tasks) {
      Archive archive = Archive.readOnly(state, TaskChecksums.of(tasks).orWorkers());
      return new Stores(
          archive,
          landing,
          RejectStore.readOnly(state),
          KeyStore.readOnly(state),
          SampleStore.readOnly(archive),
          tasks);
    }
  }

  /** The table's shape is fetched only when there is something to read, since that connects. */
  public PeriodReader(
      TableSettings settings,
      Progress progress,
      Supplier<RowShape> tableShape,
      Stores stores,
      Ledger ledger,
      Consumer<String> warnings) {
    this.settings = settings;
    this.progress = progress;
    this.tableShape = tableShape;
    this.stores = stores;
    this.ledger = ledger;
    this.warnings = warnings;
    this.inputs = new InputReader(settings.shaping().maskKey(), progress);
    this.distributed = stores.tasks().map(tasks -> new DistributedReader(tasks, this::open));
    this.deduplicator =
        new Deduplicator(ledger, settings, stores.keys(), tableShape, new ArchivedRows());
  }

  public Deduplicator deduplicator() {
    return deduplicator;
  }

  /** Returns how many times lost digits in the files of the period that was last read. */
  public long truncatedTimes() {
    return inputs.truncatedTimes();
  }

  /** Has the listener hear of each period that is read from now on. */
  public void listen(BiConsumer<PeriodRequest, Version> toPeriods) {
    listener = toPeriods;
  }

  public void readThrough(InputTap tap) {
    inputs.readThrough(tap);
  }

  /** Returns the version that the request would make, and stages nothing. */
  public Version count(PeriodRequest request, int number) {
    return read(request, number, StagingFiles.nowhere(tableShape.get()), version -> {});
  }

  /** Passes on the rows that the request gives, and keeps nothing. */
  public void rows(PeriodRequest given, RowSink sink) {
    PeriodRequest request = whole(given);
    try (Deduplicator.Found found = deduplicator.find(request)) {
      RowSink kept = DuplicateFilter.of(found.positions(), sink, time -> {});
      for (PeriodRequest.Input input : request.inputs()) {
        RowReader.read(open(request.period(), input), input.readSpec(), tableShape.get(), kept);
      }
    }
  }

  /**
   * Stages all of the period's rows and returns its version. A {@link Refusal} leaves nothing of it
   * staged.
   */
  public Version read(
      PeriodRequest request, int number, StagingFiles staging, Consumer<Version> approval) {
    checkArgument(request.kept().isEmpty(), "The kept files would not be read");
    // Only files that a table takes as they are can stay when a straggler comes.
    boolean forStragglers = staging.form().forTable() != null;
    PeriodSamples samples = new PeriodSamples(request, settings, forStragglers);
    try (Deduplicator.Found found = deduplicator.find(request)) {
      if (found.repeatsBasis() && distributed.isEmpty()) {
        samples.reuse(requireNonNull(request.basis()), rules(request.period()), stores.samples());
      }
      Pass pass = new Pass(request, found, samples, forStragglers);
      return stage(pass, number, staging, any -> true, approval).orElseThrow();
    }
  }

  /** Returns the reader for requests that only add files. */
  public StragglerReader stragglers() {
    return new StragglerReader(this, settings, stores, ledger);
  }

  /**
   * One pass over the inputs of a request.
   *
   * @param forStragglers whether to store what a later request that only adds files will need
   */
  record Pass(
      PeriodRequest request,
      Deduplicator.Found found,
      PeriodSamples samples,
      boolean forStragglers) {}

  /**
   * Stages the inputs' rows, and returns the version that they make with any kept files. Returns
   * empty, and leaves nothing staged, if that version is not usable.
   */
  Optional<Version> stage(
      Pass pass,
      int number,
      StagingFiles staging,
      Predicate<Version> isUsable,
      Consumer<Version> approval) {
    PeriodRequest request = pass.request();
    Deduplicator.Found found = pass.found();
    PeriodSamples samples = pass.samples();
    PeriodId period = request.period();
    ReadRules rules = rules(period);
    Optional<Version> kept = Optional.ofNullable(request.onlyAddsFiles() ? request.basis() : null);
    progress.step(Progress.Step.READ, period.digits());
    try (PeriodWriter writer = staging.begin(period, request.bytes());
        RejectCollector collector =
            new RejectCollector(period, settings.source().maxRejects(), stores.rejects(), kept);
        DistributedRead elsewhere =
            distributed
                .map(tasks -> tasks.stage(request, rules, staging, found.positions(), samples))
                .orElse(null)) {
      EventHourPartitioner partitioner = new EventHourPartitioner(rules, writer, collector::add);
      RowSink sink = DuplicateFilter.of(found.positions(), partitioner, partitioner::duplicate);
      InputReader.Reading reading =
          elsewhere != null
              ? (file, readSpec, rows) -> elsewhere.addFile(file.name(), partitioner)
              : (file, readSpec, rows) -> samples.read(file, readSpec, rules.shape(), rows);
      List<Version.SourceFile> files = inputs.read(request, reading, sink, partitioner, collector);
      String rejects =
          collector.checkLimitAndStore(files.stream().mapToLong(Version.SourceFile::records).sum());
      Version ofInputs =
          new Version(
              period,
              number,
              request.kind(),
              request.restores(),
              InputReader.readSpecsOf(request),
              files,
              partitioner.hours(),
              collector.count(),
              rejects,
              partitioner.newest(),
              partitioner.droppedCount()
                  + request.inputs().stream().mapToLong(input -> input.copy().dropped()).sum(),
              found.describe(partitioner.duplicates()),
              partitioner.nulls());
      Version version = kept.map(old -> VersionSum.of(old, ofInputs)).orElse(ofInputs);
      if (!isUsable.test(version)) {
        return Optional.empty();
      }
      ReplayCheck.check(request, version, rules.shape()).ifPresent(warnings);
      approval.accept(version);
      samples.judge(warnings);
      writer.finish();
      if (elsewhere != null) {
        elsewhere.moveFilesTo(staging);
      }
      // A recovery or an erasure must be able to write the whole period again.
      staging.checkPartitions(period, samples.addPartitions(staging.eventKeys(period)));
      found.accept(version, pass.forStragglers());
      if (pass.forStragglers()) {
        samples.store(version, rules, stores.samples());
      } else {
        stores.samples().forget(period);
      }
      listener.accept(request, version);
      return Optional.of(version);
    }
  }

  private InputFile open(PeriodId period, PeriodRequest.Input input) {
    return input.open(period, settings.shaping().maskKey(), done -> {});
  }

  ReadRules rules(PeriodId period) {
    SourceSettings source = settings.source();
    return new ReadRules(
        period,
        source.period().end(period, source.nameZone()),
        tableShape.get(),
        source.maxEventHours(),
        ledger.cutoffs().table(),
        RejectCollector.mostRead(source.maxRejects()));
  }

  private PeriodRequest whole(PeriodRequest request) {
    return request.kept().isEmpty()
        ? request
        : request.whole(stores.archive(), stores.landing().get());
  }

  private final class ArchivedRows implements Deduplicator.Rows {
    @Override
    public List<Integer> collectKeys(
        PeriodRequest request, UniqueKey rule, KeyCollector.Keys keys) {
      if (distributed.isPresent()) {
        return distributed.get().collectKeys(request, rules(request.period()), rule, keys);
      }
      return new FileKeys(rule, tableShape.get())
          .collect(request.inputs(), input -> open(request.period(), input), keys);
    }

    @Override
    public PeriodRequest whole(PeriodRequest request) {
      return PeriodReader.this.whole(request);
    }

    @Override
    public boolean repeats(PeriodRequest request, Version version) {
      return ReplayCheck.repeats(request, version, tableShape.get());
    }

    @Override
    public Optional<PeriodRequest> replay(Version version) {
      if (!version.canBeRebuilt() || stores.archive().hasExpired(version, ledger.cutoffs())) {
        return Optional.empty();
      }
      return Optional.of(
          PeriodRequest.replay(version, version.kind(), stores.archive(), stores.landing().get()));
    }
  }
}
