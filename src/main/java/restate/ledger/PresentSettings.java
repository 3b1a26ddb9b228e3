package restate.ledger;

import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.config.TableSettings;
import restate.error.Failure;
import restate.model.AddedColumns;
import restate.model.Column;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.MaskKey;
import restate.model.PartitionSpec;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;

/** Compares a table's present settings with those that its ledger has recorded. */
public record PresentSettings(TableSettings settings, Ledger ledger) {
  /** Fails if columns are masked, unless the environment has the key that the ledger knows. */
  public void checkMaskKey() {
    if (!settings.shaping().rules().masked().isEmpty()) {
      MaskKey.require(settings.shaping().maskKey(), ledger.maskKeyFingerprint().orElse(null));
    }
  }

  /** Returns the read spec that a load would use, as far as that is known without the table. */
  public Optional<ReadSpec> offlineReadSpec() {
    return offlineReadSpec(AddedColumns.NONE);
  }

  /** Returns the read spec that a load would use once it has added these columns too. */
  public Optional<ReadSpec> offlineReadSpec(AddedColumns further) {
    AddedColumns added = ledger.settings().addedColumns().plus(further);
    List<ReadSpec> recorded = ledger.readSpecs().toList();
    Optional<ReadSpec> latest = latestReadSpec(ledger);
    Optional<List<Column>> columns =
        settings.columns().isEmpty()
            ? latest.map(ReadSpec::storedColumns)
            : Optional.of(settings.columns());
    List<String> required = latest.map(ReadSpec::required).orElse(List.of());
    return columns
        .map(known -> added.complete(settings.readSpec(added.after(known)), known))
        .map(spec -> spec.continuing(recorded).requiring(required));
  }

  /**
   * Returns the {@link #offlineReadSpec}, or empty if the settings have a fault for a load to name.
   */
  public Optional<ReadSpec> usableReadSpec() {
    try {
      return offlineReadSpec();
    } catch (Failure unusableSettings) {
      return Optional.empty();
    }
  }

  /**
   * Returns the last recorded read spec that has the table's declared columns. Hive's are only ever
   * appended, but another engine may drop or rename one of an Iceberg table.
   */
  public static Optional<ReadSpec> latestReadSpec(Ledger ledger) {
    List<ReadSpec> declared = ledger.readSpecs().map(ReadSpec::asDeclared).toList();
    List<List<Column>> lists = declared.stream().map(ReadSpec::storedColumns).distinct().toList();
    boolean isIceberg =
        ledger.binding().filter(bound -> bound.layout() == LayoutName.ICEBERG).isPresent();
    return Lists.reverse(declared).stream()
        .max(
            comparing(
                spec ->
                    isIceberg ? lists.indexOf(spec.storedColumns()) : spec.storedColumns().size()));
  }

  /** Returns the table's grain, as far as that is known without the table. */
  public Grain grain() {
    return ledger.binding().map(Entry.Bound::grain).or(settings::grain).orElse(Grain.HOUR);
  }

  /**
   * Returns the shape of the rows that this read spec gives, as far as that is known without the
   * table.
   */
  public RowShape shape(ReadSpec spec) {
    Optional<Entry.Bound> bound = ledger.binding();
    PartitionSpec keys =
        bound
            .map(Entry.Bound::keys)
            .or(() -> settings.partitionBy().filter(any -> !settings.isIceberg()))
            .orElse(PartitionSpec.of(grain()));
    boolean microseconds =
        bound.map(Entry.Bound::microseconds).orElse(settings.storedAs() == StorageFormat.PARQUET);
    StorageLimits limits =
        settings.isIceberg()
            ? StorageLimits.ofIceberg(Set.of())
            : StorageLimits.of(settings.storedAs()).withMicroseconds(microseconds);
    return new RowShape(
        keys.arrange(spec.storedColumns(), limits), spec.eventTime(), grain(), keys, limits);
  }

  /** Returns the periods that were last read with other settings, and can be read again. */
  public List<PeriodId> stalePeriods(ReadSpec present) {
    return ledger.summaries().stream()
        .filter(ledger.settings().isStale(present, settings.shaping().unique()))
        .map(PeriodSummary::processTime)
        .filter(ledger.cutoffs()::keepsFilesOf)
        .toList();
  }
}
