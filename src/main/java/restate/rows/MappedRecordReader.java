package restate.rows;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.error.Failure;
import restate.format.Format;
import restate.format.ForwardingReader;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.batch.FastPath;
import restate.format.record.BadFileException;
import restate.format.record.JsonValues;
import restate.format.record.RawRecord;
import restate.model.Grain;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.StorageLimits;
import restate.rows.convert.RowParser;
import restate.rows.convert.ValueSampler;
import restate.rows.field.IgnoredFields;
import restate.rows.field.RecordRow;
import restate.rows.folder.FolderFieldReader;
import restate.rows.step.BadValueException;
import restate.rows.step.RowStep;

/** Takes another reader's records through the steps. Its records have the columns' own names. */
public final class MappedRecordReader extends ForwardingReader {
  private static final int MOST_COSTLY = 100;

  private final RecordRow row;
  private final List<RowStep> onFields;
  private final List<RowStep> onTypedValues;
  private final List<String> positional;
  private int costly;
  private long line;

  /** The last record's fields, or none if it could not be split. */
  private Map<String, @Nullable Object> lastFields = Map.of();

  /** Without a parser, the steps that read typed values are left out. */
  MappedRecordReader(RawRecordReader records, RowSteps steps, @Nullable RowParser parser) {
    super(records);
    this.row =
        new RecordRow(
            steps.readSpec(),
            (column, type, raw) -> requireNonNull(parser).convert(column, type, raw));
    this.onFields = steps.onFields();
    this.onTypedValues = parser == null ? List.of() : steps.onTypedValues();
    this.positional = steps.readSpec().positionalFields();
    records.names().map(MappedRecordReader::withoutBlanks).ifPresent(row::checkNames);
  }

  /** Opens a file's records, after the steps that need no typed values. */
  public static RawRecordReader open(InputFile file, ReadSpec readSpec) {
    RawRecordReader own = FolderFieldReader.open(file, readSpec);
    return of(RenumberedReader.of(own, file, readSpec), file, readSpec, null);
  }

  private static RawRecordReader of(
      RawRecordReader records, InputFile file, ReadSpec readSpec, @Nullable RowParser parser) {
    try {
      RowSteps steps = RowSteps.of(RowSteps.KINDS, readSpec, file);
      return steps.changeNothing() ? records : new MappedRecordReader(records, steps, parser);
    } catch (BadFileException | Failure e) {
      records.close();
      throw e;
    }
  }

  /**
   * Opens a file's records after all steps, for a caller that needs computed values but no rows.
   */
  public static RawRecordReader openComputed(InputFile file, ReadSpec readSpec) {
    RawRecordReader own = FolderFieldReader.open(file, readSpec);
    RowShape shape =
        new RowShape(
            readSpec.storedColumns(), readSpec.eventTime(), Grain.HOUR, StorageLimits.of(null));
    return of(
        RenumberedReader.of(own, file, readSpec),
        file,
        readSpec,
        parserOf(own, file, readSpec, shape));
  }

  static RowParser parserOf(
      RawRecordReader records, InputFile file, ReadSpec readSpec, RowShape shape) {
    ValueSampler sampler =
        new ValueSampler(file, readSpec, () -> open(file.withoutProgress(), readSpec));
    return new RowParser(sampler, shape, !records.format().has(Format.Trait.BINARY));
  }

  /** A field with an empty name is known by its position, as {@code #1}. */
  public static List<String> withoutBlanks(List<String> names) {
    return names.stream().noneMatch(String::isBlank)
        ? names
        : IntStream.range(0, names.size())
            .mapToObj(at -> names.get(at).isBlank() ? "#" + (at + 1) : names.get(at))
            .toList();
  }

  @Override
  public @Nullable RawRecord next() {
    RawRecord record = records.next();
    if (record == null) {
      return null;
    }
    line = record.line();
    lastFields = Map.of();
    IgnoredFields ignored = row.hidden();
    String problem = record.problem();
    if (problem != null) {
      // What follows a colon in the reason is a parser's detail, which may quote the record.
      return ignored.isEmpty() || record.isTombstone()
          ? record
          : RawRecord.malformed(
              record.line(), IgnoredFields.WITHHELD, problem.replaceFirst("(?s): .*", ""));
    }
    List<String> names = record.names();
    Map<String, @Nullable Object> fields =
        RawRecord.byName(
            names == null ? positional.subList(0, record.values().size()) : withoutBlanks(names),
            record.values());
    Supplier<String> raw =
        ignored.isEmpty() ? record.raw() : () -> JsonValues.write(ignored.removeFrom(fields));
    try {
      if (fields.size() < record.values().size()) {
        throw new BadValueException("two of its fields have the same name");
      }
      lastFields = fields;
      row.start(line, fields);
      try {
        row.apply(onFields);
        row.checkFields();
      } catch (BadFileException pastALimit) {
        return RawRecord.malformed(
            record.line(),
            ignored.isEmpty() ? raw.get() : IgnoredFields.WITHHELD,
            String.valueOf(pastALimit.getMessage()));
      }
      row.apply(onTypedValues);
      return row.toRecord(raw);
    } catch (BadValueException e) {
      if (e.isCostly() && ++costly > MOST_COSTLY) {
        throw new BadFileException(
            "in more than "
                + MOST_COSTLY
                + " records, "
                + e.getMessage()
                + ". Simplify the pattern");
      }
      return RawRecord.malformed(record.line(), raw.get(), String.valueOf(e.getMessage()));
    }
  }

  /** Returns what the steps make of the last record if those that fail are passed over. */
  RawRecord salvage() {
    row.start(line, lastFields);
    // Until a value has been read, the row still has those of the record before.
    if (lastFields.isEmpty() || !succeeds(any -> any.get(0))) {
      return RawRecord.dropped(line);
    }
    Iterables.concat(onFields, onTypedValues).forEach(this::succeeds);
    return row.toRecord(() -> "");
  }

  @CanIgnoreReturnValue
  private boolean succeeds(RowStep step) {
    try {
      row.apply(List.of(step));
      return true;
    } catch (BadValueException | BadFileException e) {
      return false;
    }
  }

  @Override
  public void use(FastPath fastPath) {
    records.use(fastPath);
  }

  @Override
  public Optional<Splitting> splitting() {
    return records.splitting();
  }
}
