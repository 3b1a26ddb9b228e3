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
import java.util.TreeMap;
import java.util.UUID;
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

  private final PeriodIndex periods;
  private final FileIndex files;
  private final ExtensionStates extensions;
  private final ErasureHistory erasures;
  private final OpenRollbacks openRollbacks = new OpenRollbacks();
  private final SettingsHistory settings = new SettingsHistory();
  private final Map<String, Long> intents = new HashMap<>();
  private final Map<PeriodId, Entry.Refused> refusals = new TreeMap<>();
  private final Set<ReadSpec> readSpecs = new LinkedHashSet<>();
  private Entry.@Nullable Intent lastIntent;
  private @Nullable String id;
  private Entry.@Nullable Bound binding;
  private MaintenanceState maintenance = MaintenanceState.NONE;

  private long lastRun;
  private long sinceCheckpoint;

  private Ledger(LedgerFiles store, List<LedgerExtension<?>> known, boolean whole) {
    this.extensions = new ExtensionStates(known);
    this.store = store;
    this.erasures = new ErasureHistory(store);
    Optional<Checkpoint> checkpoint =
        whole
            ? Optional.empty()
            : store.skipToCheckpoint(found -> extensions.restore(found.head().extensions()));
    this.periods =
        new PeriodIndex(
            checkpoint.map(Checkpoint::periods).orElse(SortedTable.EMPTY),
            checkpoint.map(found -> found.head().unfinished()).orElse(List.of()),
            store::read,
            this::cutoffs,
            settings);
    this.files = new FileIndex(checkpoint);
    checkpoint.map(Checkpoint::head).ifPresent(this::restore);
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
    if (id == null || sinceCheckpoint < store.checkpointAfter()) {
      return;
    }
    String own = id;
    store.checkpoint(
        lastEntry ->
            new Checkpoint.Head(
                length(),
                lastEntry,
                own,
                binding,
                lastRun,
                intents,
                unfinished(),
                refusals(),
                List.copyOf(readSpecs),
                files.begun(),
                files.allSkipped(),
                files.strays(),
                files.pending(),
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
    if (id == null) {
      write(new Entry.Opened(UUID.randomUUID().toString(), true));
    }
    return requireNonNull(id);
  }

  public Optional<String> id() {
    return Optional.ofNullable(id);
  }

  /** Returns whether release 0.1.0 created this ledger. */
  public boolean isLegacy() {
    return length() > 0 && store.read(1) instanceof Entry.Opened opened && !opened.strictText();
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
    return Optional.ofNullable(binding);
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

  public List<PeriodId> unfinished() {
    return periods.unfinished();
  }

  /** Returns the last refusal, unless it was lifted or landing files have been loaded since. */
  public Optional<Entry.Refused> refusal(PeriodId period) {
    return Optional.ofNullable(refusals.get(period));
  }

  public List<Entry.Refused> refusals() {
    return List.copyOf(refusals.values());
  }

  public Stream<ReadSpec> readSpecs() {
    return readSpecs.stream();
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

  /** Returns the number of the last run, or 0 before the first. */
  public long lastRun() {
    return lastRun;
  }

  private void restore(Checkpoint.Head head) {
    id = head.id();
    binding = head.binding();
    lastRun = head.lastRun();
    maintenance = head.maintenance();
    settings.restore(head.settings());
    erasures.restore(head.erasures());

    openRollbacks.restore(head.openRollbacks());
    intents.putAll(head.intents());
    head.refusals().forEach(refused -> refusals.put(refused.processTime(), refused));
    readSpecs.addAll(head.readSpecs());
  }

  private void write(Entry entry) {
    store.append(entry);
    apply(entry, store.length());
  }

  private void apply(Entry entry, long number) {
    sinceCheckpoint++;
    openRollbacks.apply(entry);
    settings.apply(entry);
    erasures.apply(entry, number);
    files.apply(entry);
    if (entry instanceof Entry.Opened opened) {
      id = opened.id();
    } else if (entry instanceof Entry.Bound bound) {
      binding = bound;
    } else if (entry instanceof Entry.Intent intent) {
      begin(intent, number);
    } else if (entry instanceof Entry.Commit commit) {
      Entry.Intent intent = intentOf(commit);
      commit(intent.run(), intent.changes(), number);
    } else if (entry instanceof Entry.Adoption adoption) {
      commit(adoption.run(), adoption.changes(), number);
    } else if (entry instanceof Entry.Skip skip) {

      extensions.filesTaken(() -> List.of(skip.file().name()));
      lastRun = Math.max(lastRun, skip.run().number());
    } else if (entry instanceof Entry.Refused refused) {
      refusals.merge(refused.processTime(), refused, Entry.Refused::followedBy);
    } else if (entry instanceof Entry.Lifted lifted) {
      refusals.remove(lifted.processTime());
    } else if (entry instanceof Entry.OfExtension other) {
      extensions.apply(other);
      lastRun = Math.max(lastRun, other.run().number());

    } else {
      maintenance = maintenance.after(entry);
      RunHistory.stampOf(entry).ifPresent(run -> lastRun = Math.max(lastRun, run.number()));
      sinceCheckpoint += entry instanceof Entry.ExpiryIntent ? periods.reopenBelowCutoff() : 0;
    }
  }

  private void begin(Entry.Intent intent, long number) {
    intents.put(intent.attempt(), number);
    lastIntent = intent;
    lastRun = Math.max(lastRun, intent.run().number());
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
    lastRun = Math.max(lastRun, run.number());
    sinceCheckpoint += changes.size();
    for (PeriodChange change : changes) {
      periods.commit(change, run, number);
      files.commit(change);
      settings.commit(change);
      extensions.filesTaken(() -> change.fileNames().toList());
      // A rollback or correction that loads no landing file leaves the refused file waiting.
      if (!change.taken().isEmpty() && change.version().kind() != Version.Kind.ROLLBACK) {
        refusals.remove(change.period());
      }
      readSpecs.addAll(change.version().readSpecs());
    }
  }

  /** Returns the queries that read many entries. */
  public LedgerScans scans() {
    return new LedgerScans(this, store, extensions);
  }
}
