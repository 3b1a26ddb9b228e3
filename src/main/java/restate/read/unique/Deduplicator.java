package restate.read.unique;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import restate.archive.PeriodRequest;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.Duplicates;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.UniqueKey;
import restate.storage.HashBuckets;
import restate.storage.TemporaryFiles;

/**
 * Finds a period's duplicates. A period's keys are those of all its valid records, duplicates too,
 * so they depend on its files alone. That makes the result independent of the order of loads, and
 * keeps a change from reaching beyond one window.
 */
public final class Deduplicator {

  private final Ledger ledger;
  private final KeyWindows windows;
  private final Optional<UniqueKey> configured;
  private final KeyStore store;
  private final Supplier<RowShape> shape;
  private final Rows rows;
  private final Map<PeriodId, Staged> staged = new HashMap<>();
  private @Nullable TableRows table;

  /** Reads the records of periods. */
  public interface Rows {
    /** Passes on the keys of the inputs' rows, and returns how many rows each input has. */
    @CanIgnoreReturnValue
    List<Integer> collectKeys(PeriodRequest request, List<String> columns, KeyCollector.Keys keys);

    /** Returns the request with its kept files as inputs. */
    PeriodRequest whole(PeriodRequest request);

    /** Returns a request for a version's files, or empty if the archive lacks its rows. */
    Optional<PeriodRequest> replay(Version version);
  }

  /** Reads some columns of a version's rows from the table. */
  public interface TableRows {
    void read(Version version, List<String> columns, RowSink sink);
  }

  private record Staged(PeriodRequest request, Version version) {}

  /** What was found in one period. Closing it discards the keys, unless they have been kept. */
  public final class Found implements AutoCloseable {
    private final @Nullable UniqueKey rule;
    private final KeyComparison.Result comparison;
    private @Nullable FileChannel keys;

    private Found(
        @Nullable UniqueKey rule, KeyComparison.Result comparison, @Nullable FileChannel keys) {
      this.rule = rule;
      this.comparison = comparison;
      this.keys = keys;
    }

    /** Returns the positions of the duplicates among the period's rows. */
    public BitSet positions() {
      return comparison.duplicates();
    }

    /** Returns what the ledger records of the duplicates in these hours, or null without a key. */
    public @Nullable Duplicates describe(SortedMap<EventHour, Long> hours) {
      return rule == null ? null : new Duplicates(rule, hours, comparison.repeatedKeys());
    }

    /**
     * Stores the keys of an accepted version if later periods or its own stragglers need them, or
     * deletes older ones.
     */
    public void accept(Version version, boolean forStragglers) {
      if (rule != null && (forStragglers || !rule.within().isZero())) {
        keepKeys(version, rule);
      } else {
        store.forget(version.processTime());
      }
    }

    private void keepKeys(Version version, UniqueKey rule) {
      // The outgoing keys are spared in case the change fails, unless a new mask is to hide them.
      Optional<String> current =
          ledger
              .period(version.processTime())
              .current()
              .filter(old -> old.readSpecs().equals(version.readSpecs()))
              .map(old -> nameOf(old, rule));
      store.keep(nameOf(version, rule), requireNonNull(keys), current);
      keys = null;
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(keys);
    }
  }

  private interface Comparing<T> {
    T with(List<KeyFile> files) throws IOException;
  }

  public Deduplicator(
      Ledger ledger, TableSettings settings, KeyStore store, Supplier<RowShape> shape, Rows rows) {
    this.ledger = ledger;
    this.windows = new KeyWindows(ledger, settings.source());
    this.configured = settings.shaping().unique();
    this.store = store;
    this.shape = shape;
    this.rows = rows;
  }

  /** If the period has a key, reads it once, and compares its keys with those in its window. */
  public Found find(PeriodRequest request) {
    // Adoption records the table as it is, and a straggler never brings duplicates back.
    Optional<UniqueKey> recorded = Optional.ofNullable(request.basis()).flatMap(Version::uniqueKey);
    boolean asRecorded =
        request.isReplay() || request.kind() == Version.Kind.ADOPT || request.kind().isCleaning();
    UniqueKey rule = (asRecorded ? recorded : configured.or(() -> recorded)).orElse(null);
    if (rule == null) {
      return withoutKey();
    }
    List<Version> window = window(request.period(), rule, request.readSpecs());
    return find(keys -> rows.collectKeys(request, rule.columns(), keys), rule, null, window);
  }

  /**
   * Finds the duplicates among the files that a request adds to its basis, from the stored keys.
   * Returns empty if the duplicates among the kept files may no longer be those of the basis.
   */
  public Optional<Found> findAdded(PeriodRequest request) {
    Version basis = requireNonNull(request.basis());
    Duplicates before = basis.duplicates();
    if (configured.isPresent() && !configured.equals(basis.uniqueKey())) {
      return Optional.empty();
    }
    if (before == null) {
      return Optional.of(withoutKey());
    }
    UniqueKey rule = before.rule();
    List<Version> window = window(request.period(), rule, request.readSpecs());
    Found found =
        find(keys -> rows.collectKeys(request, rule.columns(), keys), rule, basis, window);
    boolean isUpToDate = found.comparison.repeatedStoredKeys().equals(before.repeatedKeys());
    if (isUpToDate && (request.keptFilesComeFirst() || !found.comparison.dependsOnOrder())) {
      return Optional.of(found);
    }
    found.close();
    return isUpToDate ? findAmongAll(rows.whole(request), before, window) : Optional.empty();
  }

  /** Stored keys do not say which file had them first, so this reads the keys of every file. */
  private Optional<Found> findAmongAll(
      PeriodRequest whole, Duplicates before, List<Version> window) {
    UniqueKey rule = before.rule();
    List<Integer> counts = new ArrayList<>();
    Found found =
        find(
            keys -> counts.addAll(rows.collectKeys(whole, rule.columns(), keys)),
            rule,
            null,
            window);
    BitSet all = found.positions();
    BitSet added =
        DuplicateFilter.positionsAmong(
            all, counts, at -> whole.inputs().get(at).replayed() == null);
    // Further files can only turn more of the kept rows into duplicates.
    if (all.cardinality() - added.cardinality() == before.count()) {
      all.clear();
      all.or(added);
      return Optional.of(found);
    }
    found.close();
    return Optional.empty();
  }

  private Found withoutKey() {
    return new Found(null, new KeyComparison.Result(new BitSet(), "", "", false), null);
  }

  /** Names where a period's keys are read when both they and its files are gone. */
  public void findLostKeysIn(TableRows rowsOfTable) {
    table = rowsOfTable;
  }

  /** Returns true if the earlier periods, as they are now, give a version the duplicates it has. */
  public boolean isUpToDate(Version version) {
    Duplicates recorded = version.duplicates();
    if (recorded == null || version.rows() + recorded.count() == 0) {
      return true;
    }
    UniqueKey rule = recorded.rule();
    List<Version> versions = new ArrayList<>(List.of(version));
    versions.addAll(window(version.processTime(), rule, version.readSpecs()));
    Comparing<String> repeatedKeys =
        files -> KeyComparison.repeatedKeysOf(rule, files.get(0), files.subList(1, files.size()));
    return withKeys(versions, rule, repeatedKeys).equals(recorded.repeatedKeys());
  }

  /** Returns the later periods whose duplicates this version could change. */
  public List<PeriodId> affectedBy(Version next) {
    return windows.affectedBy(next);
  }

  /** Makes later periods of the same batch compare themselves with this version. */
  public void noteStaged(PeriodRequest request, Version version) {
    staged.put(version.processTime(), new Staged(request, version));
  }

  /** Is called when a batch has been committed or given up. */
  public void forgetStaged() {
    staged.clear();
  }

  /** Compares collected keys, which follow those of the kept version if there is one. */
  private Found find(
      Consumer<KeyCollector.Keys> own,
      UniqueKey rule,
      @Nullable Version kept,
      List<Version> window) {
    try (HashBuckets buckets = new HashBuckets()) {
      own.accept(buckets::add);
      return withKeys(
          Stream.concat(window.stream(), Stream.ofNullable(kept)).toList(),
          rule,
          files -> {
            Optional<KeyFile> stored = files.stream().skip(window.size()).findFirst();
            return compare(rule, stored, buckets, files.subList(0, window.size()));
          });
    }
  }

  private Found compare(
      UniqueKey rule, Optional<KeyFile> stored, HashBuckets own, List<KeyFile> earlier)
      throws IOException {
    FileChannel keys = TemporaryFiles.open();
    try {
      DataOutputStream out =
          new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(keys), 64 * 1024));
      KeyComparison.Result comparison = KeyComparison.of(rule, stored, own, earlier, out);
      out.flush();
      return new Found(rule, comparison, keys);
    } catch (IOException | RuntimeException e) {
      keys.close();
      throw e;
    }
  }

  /** Opens the versions' keys for the work. One that is missing or damaged is made again. */
  private <T> T withKeys(List<Version> versions, UniqueKey rule, Comparing<T> work) {
    List<KeyFile> files = new ArrayList<>();
    try {
      for (Version version : versions) {
        files.add(store.open(nameOf(version, rule)).orElseGet(() -> rebuild(version, rule)));
      }
      return work.with(files);
    } catch (KeyFile.Damaged e) {
      if (!store.distrust(e.name())) {
        throw new Failure(
            ErrorCode.STORAGE_FAILED,
            "Cannot read keys/" + e.name() + " in the state folder: " + Failure.reason(e) + ".",
            e);
      }
      return withKeys(versions, rule, work);
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    } finally {
      files.forEach(KeyFile::close);
    }
  }

  private KeyFile rebuild(Version version, UniqueKey rule) {
    try (Found found =
        find(keys -> collectKeys(version, rule.columns(), keys), rule, null, List.of())) {
      found.keepKeys(version, rule);
    }
    return store.open(nameOf(version, rule)).orElseThrow();
  }

  /** The table lacks the keys of a period's duplicates, but earlier periods have those too. */
  private void collectKeys(Version version, List<String> columns, KeyCollector.Keys keys) {
    Staged next = staged.get(version.processTime());
    PeriodRequest files =
        next != null ? rows.whole(next.request()) : rows.replay(version).orElse(null);
    if (files != null) {
      rows.collectKeys(files, columns, keys);
    } else {
      requireNonNull(table).read(version, columns, new KeyCollector(columns, shape.get(), keys));
    }
  }

  private List<Version> window(PeriodId period, UniqueKey rule, List<ReadSpec> own) {
    return windows
        .before(period, rule)
        .flatMap(earlier -> latest(earlier, rule, own).stream())
        .filter(version -> version.rows() + version.duplicateCount() > 0)
        .toList();
  }

  /** Returns a period's staged version, or else its current one with its keys masked like ours. */
  private Optional<Version> latest(PeriodId period, UniqueKey rule, List<ReadSpec> own) {
    Staged next = staged.get(period);
    if (next != null) {
      return Optional.of(next.version());
    }
    Optional<Version> current = ledger.period(period).current();
    // Keys can be masked anew only from a period's files.
    boolean hasFiles =
        current.filter(Version::canBeRebuilt).isPresent() && ledger.cutoffs().keepsFilesOf(period);
    return hasFiles ? current.map(version -> KeyMasks.alignedWith(own, rule, version)) : current;
  }

  private String nameOf(Version version, UniqueKey rule) {
    return KeyStore.nameOf(version, rule.columns(), shape.get());
  }
}
