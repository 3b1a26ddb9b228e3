package restate.rows.folder;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.format.Format;
import restate.format.ForwardingReader;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.batch.FastPath;
import restate.format.bundle.BundleReader;
import restate.format.catalog.Formats;
import restate.format.record.InputLimits;
import restate.format.record.RawRecord;
import restate.model.Dialect;
import restate.model.PackedRows;
import restate.model.ReadSpec;

/**
 * Adds the fields of a file's {@code key=value} folders to the records of another reader. A folder
 * that nothing reads is no field, so it is never one without a column.
 */
public final class FolderFieldReader extends ForwardingReader {
  private static final int SAMPLED_RECORDS = 100;

  private final FolderFields folders;
  private final List<String> positional;
  private @Nullable List<String> lastOwnNames;
  private FolderFields lastAdded = FolderFields.NONE;
  private List<String> lastNames = List.of();

  private FolderFieldReader(
      RawRecordReader records, FolderFields folders, List<String> positional) {
    super(records);
    this.folders = folders;
    this.positional = positional;
  }

  /** Opens a file's records as they are, with the fields of its folders if any are wanted. */
  public static RawRecordReader open(InputFile file, ReadSpec readSpec) {
    FolderFields all = FolderFields.of(file.name());
    ReadHints hints = file.hints();
    // Whoever infers the columns can see a file's own folders, but not those inside it.
    boolean surveysMember = file.isMember() && readSpec.columns().isEmpty();
    FolderFields folders =
        all.only(
            hints.isDetected()
                ? hints.recorded().map(Dialect::folderFields).orElse(List.of())::contains
                : key -> all.isRead(key, readSpec) || (surveysMember && !all.isTime(key)));
    Function<InputFile, RawRecordReader> members = member -> open(member, readSpec);
    if (folders.values().isEmpty()) {
      return Formats.open(file, readSpec, members);
    }
    boolean byPosition;
    try (RawRecordReader probe = Formats.open(file, FolderPositions.anyWidth(readSpec))) {
      if (probe instanceof BundleReader) {
        return Formats.open(file, readSpec, members);
      }
      byPosition = probe.names().isEmpty() && probe.format().has(Format.Trait.MAY_LACK_NAMES);
      if (!hints.isDetected()) {
        folders =
            byPosition
                ? FolderPositions.outside(sample(probe), folders, readSpec)
                : besidesNamed(probe, folders, all::isTime);
      }
    }
    ReadSpec own = byPosition ? FolderPositions.without(folders, readSpec) : readSpec;
    return folders.values().isEmpty() || (byPosition && surveysMember)
        ? Formats.open(file, readSpec)
        : new FolderFieldReader(Formats.open(file, own), folders, own.positionalFields());
  }

  /** Where some records have a {@code year} of their own, the others do not mean the folder's. */
  private static FolderFields besidesNamed(
      RawRecordReader probe, FolderFields folders, Predicate<String> isTime) {
    if (probe.names().isPresent() || folders.keys().stream().noneMatch(isTime)) {
      return folders.besides(probe.names().orElse(List.of()));
    }
    Set<String> seen = new HashSet<>();
    sample(probe)
        .forEach(record -> seen.addAll(Objects.requireNonNullElse(record.names(), List.of())));
    return folders.only(isTime.negate().or(folders.besides(seen).keys()::contains));
  }

  /** Returns the first sound records. */
  private static List<RawRecord> sample(RawRecordReader probe) {
    List<RawRecord> sample = new ArrayList<>();
    long weight = 0;
    int left = SAMPLED_RECORDS;
    for (RawRecord record;
        left-- > 0 && weight < InputLimits.RECORD_BYTES && (record = probe.next()) != null; ) {
      if (record.problem() == null) {
        sample.add(record);
        weight += PackedRows.weight(record.values());
      }
    }
    return sample;
  }

  @Override
  public @Nullable RawRecord next() {
    RawRecord record = records.next();
    if (record == null || record.problem() != null) {
      return record;
    }
    List<String> own =
        Objects.requireNonNullElseGet(
            record.names(), () -> positional.subList(0, record.values().size()));
    if (!own.equals(lastOwnNames)) {
      lastOwnNames = own;
      lastAdded = folders.besides(own);
      lastNames = withKeys(own, lastAdded);
    }
    List<@Nullable Object> values = new ArrayList<>(record.values());
    values.addAll(lastAdded.values().values());
    return new RawRecord(record.line(), lastNames, values, record.raw(), null);
  }

  @Override
  public Optional<List<String>> names() {
    return records.names().map(own -> withKeys(own, folders.besides(own)));
  }

  public FolderFields folders() {
    return folders;
  }

  /** Returns the names of the file's own fields, for records that have none. */
  public List<String> ownFields() {
    return positional;
  }

  private static List<String> withKeys(List<String> own, FolderFields added) {
    return Stream.concat(own.stream(), added.keys().stream()).toList();
  }

  @Override
  public void use(FastPath fastPath) {
    records.use(fastPath);
  }

  @Override
  public Dialect dialect() {
    return records.dialect().withFolderFields(folders.keys());
  }

  @Override
  public Optional<Splitting> splitting() {
    return records.splitting();
  }

  @Override
  public boolean keepsLines() {
    return records.keepsLines();
  }
}
