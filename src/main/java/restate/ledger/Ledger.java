package restate.ledger;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.failure.ErrorCode;
import restate.schema.Recipe;
import restate.storage.Location;
import restate.time.ProcessTime;

/** The ledger's entries, replayed. Anyone may read it; only the holder of the lock appends. */
public final class Ledger {
  private final LedgerFiles store;
  private final boolean preview;
  private final NavigableMap<ProcessTime, PeriodHistory> periods = new TreeMap<>();
  private final Map<String, Entry.Intent> intents = new HashMap<>();
  private final Map<ProcessTime, Entry.Refused> refusals = new HashMap<>();
  private final FileIndex files = new FileIndex();
  private final RunHistory runs = new RunHistory();
  private @Nullable String id;
  private Entry.@Nullable Bound binding;

  private Ledger(Location state, boolean preview) {
    this.store = new LedgerFiles(state.child("ledger"));
    this.preview = preview;
    catchUp();
  }

  /** A state folder that does not exist has an empty ledger. */
  public static Ledger open(Location state) {
    return new Ledger(state, false);
  }

  /** A ledger whose new entries stay in memory, for a dry run. */
  public static Ledger preview(Location state) {
    return new Ledger(state, true);
  }

  /** Reads what other runs have appended. */
  public void catchUp() {
    store.readNew(this::apply);
  }

  /** Fails with {@link ErrorCode#LOCK_LOST} if another run has appended meanwhile. */
  public void append(Entry entry) {
    establishId();
    write(entry);
  }

  /** The id, which the first entry fixes. */
  @CanIgnoreReturnValue
  public String establishId() {
    if (id == null) {
      write(new Entry.Opened(UUID.randomUUID().toString()));
    }
    return requireNonNull(id);
  }

  public Optional<String> id() {
    return Optional.ofNullable(id);
  }

  /** How many entries are stored. */
  public long length() {
    return store.length();
  }

  public Optional<Entry.Bound> binding() {
    return Optional.ofNullable(binding);
  }

  /** Every period that has a version or an unfinished change. */
  public NavigableMap<ProcessTime, PeriodHistory> periods() {
    return Collections.unmodifiableNavigableMap(periods);
  }

  /** An empty history for a period that the ledger does not know. */
  public PeriodHistory period(ProcessTime period) {
    return Objects.requireNonNullElseGet(periods.get(period), PeriodHistory::new);
  }

  public List<ProcessTime> unfinished() {
    return periods.keySet().stream().filter(p -> !period(p).unfinished().isEmpty()).toList();
  }

  /** The last refusal since the period was last committed. */
  public Optional<Entry.Refused> refusal(ProcessTime period) {
    return Optional.ofNullable(refusals.get(period));
  }

  /** How files have been read so far, oldest period first. */
  public Stream<Recipe> recipes() {
    return periods.values().stream()
        .flatMap(history -> history.versions().stream())
        .flatMap(committed -> committed.version().recipes().stream())
        .distinct();
  }

  public FileIndex files() {
    return files;
  }

  public RunHistory runs() {
    return runs;
  }

  private void write(Entry entry) {
    if (!preview) {
      store.append(entry);
    }
    apply(entry);
  }

  private void apply(Entry entry) {
    if (entry instanceof Entry.Opened opened) {
      id = opened.id();
    } else if (entry instanceof Entry.Bound bound) {
      binding = bound;
    } else if (entry instanceof Entry.Intent intent) {
      intents.put(intent.attempt(), intent);
      for (Change change : intent.changes()) {
        history(change).begin(change);
        files.begin(change);
        runs.of(intent.run()).uncommitted().add(change.period());
      }
    } else if (entry instanceof Entry.Commit commit) {
      Entry.Intent intent = requireNonNull(intents.remove(commit.attempt()), "no such intent");
      commit(intent.run(), intent.changes());
    } else if (entry instanceof Entry.Adoption adoption) {
      commit(adoption.run(), adoption.changes());
    } else if (entry instanceof Entry.Skip skip) {
      files.skip(skip.file());
      runs.of(skip.run()).skips().add(skip);
    } else if (entry instanceof Entry.Refused refused) {
      refusals.put(refused.processTime(), refused);
    } else {
      ((Entry.Checksums) entry).files().forEach(files::see);
    }
  }

  private void commit(RunStamp run, List<Change> changes) {
    RunHistory.Deeds deeds = runs.of(run);
    for (Change change : changes) {
      history(change).commit(change.version(), run);
      files.commit(change);
      refusals.remove(change.period());
      deeds.versions().add(change.version());
      deeds.uncommitted().remove(change.period());
    }
  }

  private PeriodHistory history(Change change) {
    return periods.computeIfAbsent(change.period(), period -> new PeriodHistory());
  }
}
