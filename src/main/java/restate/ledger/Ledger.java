package restate.ledger;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.ReadSpec;
import restate.storage.Location;

/** The replayed state of the ledger. Anyone may read it, but only the lock holder appends. */
public final class Ledger {
  private final LedgerFiles store;
  private final StandingEntries standing;
  private final PeriodIndex periods;
  private final FileIndex files;
  private final ExtensionStates extensions;
  private final ErasureHistory erasures;
  private final OpenRollbacks openRollbacks;
  private final SettingsHistory settings;
  private final Map<String, Long> intents;
  private final Set<ReadSpec> readSpecs;
  private Entry.@Nullable Intent lastIntent;
  private MaintenanceState maintenance;
  private long lastRun;
  private long sinceCheckpoint;

  private Ledger(LedgerFiles store, List<LedgerExtension<?>> known, boolean whole) {
    this.store = store;
    this.extensions = new ExtensionStates(known);
    Checkpoint checkpoint =
        whole
            ? Checkpoint.EMPTY
            : store.skipToCheckpoint(found -> extensions.restore(found.head().extensions()));
    Checkpoint.Head head = checkpoint.head();
    this.standing = new StandingEntries(head.standing());
    this.erasures = new ErasureHistory(head.erasures(), store);
    this.openRollbacks = new OpenRollbacks(head.openRollbacks());
    this.settings = new SettingsHistory(head.settings(), standing);
    this.intents = new HashMap<>(head.intents());
    this.readSpecs = new LinkedHashSet<>(head.readSpecs());
    this.maintenance = head.maintenance();
    this.lastRun = head.lastRun();
    this.periods = new PeriodIndex(checkpoint, store::read, this::cutoffs, settings);
    this.files = new FileIndex(checkpoint, standing);
    catchUp();
  }

  /** Opens the ledger, which is empty if the state folder does not exist. */
  public static Ledger open(Location state, List<LedgerExtension<?>> extensions) {
    return new Ledger(new LedgerFiles(state, extensions), extensions, false);
  }

  /** Opens the ledger by reading every entry, and ignores the checkpoint. */
  public static Ledger openWhole(Location state, List<LedgerExtension<?>> extensions) {
    return new Ledger(new LedgerFiles(state, extensions), extensions, true);
  }

  /** Opens the ledger for a dry run. New entries stay in memory. */
  public static Ledger openReadOnly(Location state, List<LedgerExtension<?>> extensions) {
    return new Ledger(LedgerFiles.readOnly(state, extensions), extensions, false);
  }

  /** Opens the ledger of another state folder, with the same extensions. */
  public Ledger openOther(Location state) {
    return open(state, extensions.extensions());
  }

  /** Reads the entries that other runs have appended. */
  public void catchUp() {
    store.readNew(this::apply);
  }

  /** Appends an entry, or fails with {@link ErrorCode#LOCK_LOST} if another run has appended. */
  public void append(Entry entry) {
    establishId();
    write(entry);
  }

  public void writeCheckpointIfDue() {
    if (id().isEmpty() || sinceCheckpoint < store.checkpointAfter()) {
      return;
    }

    store.checkpoint(
        lastEntry ->
            new Checkpoint.Head(
                length(),
                lastEntry,
                lastRun,
                standing.all(Entry.Standing.class),
                intents,
                unfinished(),
                List.copyOf(readSpecs),
                files.stored(),
                maintenance,
                extensions.toJson(),
                openRollbacks.all(),
                settings.stored(),
                erasures.stored()),
        out -> {
          periods.write(out);
          files.write(out);
        });
    sinceCheckpoint = 0;
  }

  @CanIgnoreReturnValue
  public String establishId() {
    if (id().isEmpty()) {
      write(new Entry.Opened(UUID.randomUUID().toString(), true));
    }
    return id().orElseThrow();
  }

  public Optional<String> id() {
    return standing.find(Entry.Opened.class).map(Entry.Opened::id);
  }

  /** Returns whether release 0.1.0 created this ledger. */
  public boolean isLegacy() {
    return standing.find(Entry.Opened.class).filter(opened -> !opened.strictText()).isPresent();
  }

  public LedgerPosition position(Instant now) {
    return new LedgerPosition(
        length(), store.lastChecksum(), lastRun, now.truncatedTo(ChronoUnit.MILLIS));
  }

  public boolean holds(LedgerPosition position) {
    return store.holds(position.entry(), position.checksum());
  }

  public long length() {
    return store.length();
  }

  public Optional<Entry.Bound> binding() {
    return standing.find(Entry.Bound.class);
  }

  /** Returns the first period that restate may load, if the earlier ones are another job's. */
  public Optional<PeriodId> since() {
    return standing.find(Entry.Since.class).map(Entry.Since::period);
  }

  /** Returns false if rows with this process time, which is empty for none, are another job's. */
  public boolean isOwn(String processTime) {
    return PeriodRange.allows(since().map(PeriodRange::from), processTime);
  }

  /** Returns the periods that have a version or an unfinished change, within the range if given. */
  public NavigableSet<PeriodId> periods(Optional<PeriodRange> range) {
    NavigableSet<PeriodId> all = periods.all();
    return range.map(some -> all.subSet(some.first(), true, some.last(), true)).orElse(all);
  }

  /** Returns a summary of each period that has a version, oldest first. */
  public List<PeriodSummary> summaries() {
    return periods.summaries();
  }

  /** Returns whether the table is known to match the ledger, from the retention cut-off on. */
  public boolean matchesTable() {
    return unfinished().isEmpty()
        && maintenance.unfinishedWork().stream().allMatch(Entry.ExpiryIntent.class::isInstance);
  }

  /** Returns the period's history, which is empty if the ledger does not know the period. */
  public PeriodHistory period(PeriodId period) {
    return periods.find(period).orElseGet(PeriodHistory::new);
  }

  /** Passes on a loaded period's {@link Version#arrivals}, with each hour as its start. */
  public void forEachArrival(PeriodId period, ObjLongConsumer<Instant> hours) {
    periods.forEachArrival(period, hours);
  }

  /** Passes on each file that a loaded period has taken, with its records, or -1 if left out. */
  public void forEachFile(PeriodId period, ObjLongConsumer<String> files) {
    periods.forEachFile(period, files);
  }

  /** Returns the last skip of each sender. */
  public List<Entry.SenderSkip> senderSkips() {
    return standing.all(Entry.SenderSkip.class);
  }

  public List<PeriodId> unfinished() {
    return periods.unfinished();
  }

  /** Returns the last refusal, unless it was lifted or landing files have been loaded since. */
  public Optional<Entry.Refused> refusal(PeriodId period) {
    return standing.find(Entry.Refused.class, period.digits());
  }

  public List<Entry.Refused> refusals() {
    return standing.all(Entry.Refused.class);
  }

  public Stream<ReadSpec> readSpecs() {
    return readSpecs.stream();
  }

  /** Returns the fingerprint of the key with which columns have been masked, if any have. */
  public Optional<String> maskKeyFingerprint() {
    return readSpecs().flatMap(spec -> Stream.ofNullable(spec.shaping().maskKey())).findFirst();
  }

  public FileIndex files() {
    return files;
  }

  public SettingsHistory settings() {
    return settings;
  }

  public ErasureHistory erasures() {
    return erasures;
  }

  public Optional<PeriodSummary> summary(PeriodId period) {
    return periods.findSummary(period);
  }

  public OpenRollbacks openRollbacks() {
    return openRollbacks;
  }

  public MaintenanceState maintenance() {
    return maintenance;
  }

  /** Returns the table's grain. The ledger must already be bound to its table. */
  public Grain grain() {
    return binding().orElseThrow().grain();
  }

  /** Returns an extension's state, which is empty before its first entry. */
  public <S> Optional<S> state(LedgerExtension<S> extension) {
    return extensions.of(extension);
  }

  public RetentionCutoffs cutoffs() {
    return maintenance.cutoffs();
  }

  /** Returns how many of the period's rows are in the table. */
  public long rows(PeriodId period) {
    return period(period).current().map(cutoffs()::rows).orElse(0L);
  }

  /** Returns true if the archive should have the files of all the rows that the period has had. */
  public boolean hasEveryVersionOf(PeriodId period) {
    return cutoffs().keepsFilesOf(period)
        && period(period).versions().stream().allMatch(made -> made.version().canBeRebuilt());
  }

  /** Returns the queries that read many entries. */
  public LedgerScans scans() {
    return new LedgerScans(this, store, extensions);
  }

  /** Returns the number of the last run, or 0 before the first. */
  public long lastRun() {
    return lastRun;
  }

  private void write(Entry entry) {
    if (entry instanceof Entry.Intent intent) {
      ShortIntent stored = ShortIntent.of(intent, this::period, store::read);
      store.append(stored.intent(), stored.continues());
    } else {
      store.append(entry, Map.of());
    }
    apply(entry, store.length());
  }

  private void apply(Entry entry, long number) {
    sinceCheckpoint++;
    standing.apply(entry);
    openRollbacks.apply(entry);
    settings.apply(entry);
    erasures.apply(entry, number);
    files.apply(entry);
    maintenance = maintenance.after(entry);
    if (entry instanceof Entry.OfRun numbered && numbered.run() != null) {
      lastRun = Math.max(lastRun, numbered.run().number());
    }
    if (entry instanceof Entry.Intent intent) {
      begin(intent, number);
    } else if (entry instanceof Entry.Commit commit) {
      Entry.Intent intent = intentOf(commit);
      commit(intent.run(), intent.changes(), number);
    } else if (entry instanceof Entry.Adoption adoption) {
      commit(adoption.run(), adoption.changes(), number);
    } else if (entry instanceof Entry.Skip skip) {
      extensions.filesTaken(() -> List.of(skip.file().name()));
    } else if (entry instanceof Entry.OfExtension other) {
      extensions.apply(other);
    } else if (entry instanceof Entry.ExpiryIntent) {
      sinceCheckpoint += periods.reopenBelowCutoff();
    }
  }

  private void begin(Entry.Intent intent, long number) {
    intents.put(intent.attempt(), number);
    lastIntent = intent;

    for (PeriodChange change : intent.changes()) {
      periods.begin(change, intent.run(), number);
      files.begin(change);
    }
  }

  private Entry.Intent intentOf(Entry.Commit commit) {
    long number = requireNonNull(intents.remove(commit.attempt()), "no such intent");
    return lastIntent != null && lastIntent.attempt().equals(commit.attempt())
        ? lastIntent
        : (Entry.Intent) store.read(number);
  }

  private void commit(RunStamp run, List<PeriodChange> changes, long number) {
    sinceCheckpoint += changes.size();
    for (PeriodChange change : changes) {
      periods.commit(change, run, number);
      files.commit(change);
      settings.commit(change);
      extensions.filesTaken(() -> change.fileNames().toList());
      standing.commit(change);
      readSpecs.addAll(change.version().readSpecs());
    }
  }
}
