package restate.read.unique;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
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
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.Duplicates;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.PeriodLength;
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
  private static final Duration CLOCK_CHANGE = Duration.ofHours(3);
  private static final Instant LAST_DAY = Instant.parse("9999-12-31T00:00:00Z");

  private final Ledger ledger;
  private final SourceSettings source;
  private final Optional<UniqueKey> configured;
  private final KeyStore store;
  private final Supplier<RowShape> shape;
  private final Rows rows;
  private final Map<PeriodId, Staged> staged = new HashMap<>();
  private @Nullable TableRows table;

  /** Reads the records of periods. */
  public interface Rows {
    /** Passes on the keys of the period's rows. */
    void collectKeys(PeriodRequest request, List<String> columns, KeyCollector.Keys keys);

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
    private final KeyComparison comparison;
    private @Nullable FileChannel keys;

    private Found(@Nullable UniqueKey rule, KeyComparison comparison, @Nullable FileChannel keys) {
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

    /** Stores the keys of an accepted version if later periods need them, or deletes older ones. */
    public void accept(Version version) {
      if (rule != null && !rule.within().isZero()) {
        keepKeys(version, rule);
      } else if (!ledger.settings().longestWindow().isZero()) {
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
    this.source = settings.source();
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
      return new Found(null, new KeyComparison(new BitSet(), ""), null);
    }
    List<ReadSpec> own = request.inputs().stream().map(PeriodRequest.Input::readSpec).toList();
    List<Version> window = window(request.period(), rule, own);
    return find(keys -> rows.collectKeys(request, rule.columns(), keys), rule, window);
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
    PeriodId period = next.processTime();
    Duration longest = ledger.settings().longestWindow();
    if (longest.isZero()
        || ledger.period(period).current().filter(next::hasSameContents).isPresent()) {
      return List.of();
    }
    return between(period, longest.plus(CLOCK_CHANGE))
        .filter(later -> looksBackTo(later, period))
        .toList();
  }

  private boolean looksBackTo(PeriodId later, PeriodId earlier) {
    Optional<UniqueKey> rule = ledger.period(later).current().flatMap(Version::uniqueKey);
    return rule.isPresent() && isInWindow(earlier, later, rule.get());
  }

  /** Makes later periods of the same batch compare themselves with this version. */
  public void noteStaged(PeriodRequest request, Version version) {
    staged.put(version.processTime(), new Staged(request, version));
  }

  /** Is called when a batch has been committed or given up. */
  public void forgetStaged() {
    staged.clear();
  }

  private Found find(Consumer<KeyCollector.Keys> own, UniqueKey rule, List<Version> window) {
    try (HashBuckets buckets = new HashBuckets()) {
      own.accept(buckets::add);
      return withKeys(window, rule, earlier -> compare(rule, buckets, earlier));
    }
  }

  private Found compare(UniqueKey rule, HashBuckets own, List<KeyFile> earlier) throws IOException {
    FileChannel keys = TemporaryFiles.open();
    try {
      DataOutputStream out =
          new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(keys), 64 * 1024));
      KeyComparison comparison = KeyComparison.ofRows(rule, own, earlier, out);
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
    try (Found found = find(keys -> collectKeys(version, rule.columns(), keys), rule, List.of())) {
      found.keepKeys(version, rule);
    }
    return store.open(nameOf(version, rule)).orElseThrow();
  }

  /** The table lacks the keys of a period's duplicates, but earlier periods have those too. */
  private void collectKeys(Version version, List<String> columns, KeyCollector.Keys keys) {
    Staged next = staged.get(version.processTime());
    PeriodRequest files = next != null ? next.request() : rows.replay(version).orElse(null);
    if (files != null) {
      rows.collectKeys(files, columns, keys);
    } else {
      requireNonNull(table).read(version, columns, new KeyCollector(columns, shape.get(), keys));
    }
  }

  private List<Version> window(PeriodId period, UniqueKey rule, List<ReadSpec> own) {
    return between(period, rule.within().plus(CLOCK_CHANGE).negated())
        .filter(earlier -> isInWindow(earlier, period, rule))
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

  /** Returns the other periods up to this far from one, by the clock of their names. */
  private Stream<PeriodId> between(PeriodId period, Duration distance) {
    Instant other = period.start().toInstant(ZoneOffset.UTC).plus(distance);
    PeriodId end = source.period().containing(Comparators.min(other, LAST_DAY), ZoneOffset.UTC);
    PeriodId first = distance.isNegative() ? end : period;
    PeriodId last = distance.isNegative() ? period : end;
    return source.period().between(first, last, ZoneOffset.UTC).filter(one -> !one.equals(period));
  }

  private boolean isInWindow(PeriodId earlier, PeriodId later, UniqueKey rule) {
    // A day is a day, also when the clocks make it an hour longer.
    ZoneId zone = source.period().equals(PeriodLength.DAY) ? ZoneOffset.UTC : source.nameZone();
    return !earlier.start(zone).plus(rule.within()).isBefore(later.start(zone));
  }

  private String nameOf(Version version, UniqueKey rule) {
    return KeyStore.nameOf(version, rule.columns(), shape.get());
  }
}
