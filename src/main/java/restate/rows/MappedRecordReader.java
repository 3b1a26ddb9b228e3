package restate.rows;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.error.Failure;
import restate.format.ForwardingReader;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.batch.FastPath;
import restate.format.record.BadFileException;
import restate.format.record.JsonValues;
import restate.format.record.RawRecord;
import restate.model.ReadSpec;
import restate.rows.field.ColumnFields;
import restate.rows.field.IgnoredFields;
import restate.rows.mask.MaskStep;
import restate.rows.step.BadValueException;

/** Maps, drops and masks the records of another reader. Its records have the columns' own names. */
public final class MappedRecordReader extends ForwardingReader {
  public static final String WITHHELD = "(withheld, since it may hold a masked or ignored field)";

  private final ColumnFields mapper;
  private final @Nullable MaskStep masked;
  private final List<String> positional;

  private MappedRecordReader(RawRecordReader records, InputFile file, ReadSpec readSpec) {
    super(records);
    this.mapper = new ColumnFields(readSpec, file.name());
    this.masked = readSpec.shaping().masked().isEmpty() ? null : new MaskStep(readSpec, file);
    this.positional = readSpec.positionalFields();
    records.names().map(MappedRecordReader::withoutBlanks).ifPresent(mapper::checkNames);
  }

  /** Closes the reader if the file's header does not fit. */
  public static RawRecordReader of(RawRecordReader records, InputFile file, ReadSpec readSpec) {
    try {
      return new MappedRecordReader(records, file, readSpec);
    } catch (BadFileException | Failure e) {
      records.close();
      throw e;
    }
  }

  /** A field with an empty name is known by its position, as {@code #1}. */
  public static List<String> withoutBlanks(List<String> names) {
    return names.stream().noneMatch(String::isBlank)
        ? names
        : IntStream.range(0, names.size())
            .mapToObj(at -> names.get(at).isBlank() ? "#" + (at + 1) : names.get(at))
            .toList();
  }

  public static boolean isNameless(String field) {
    return field.matches("#[0-9]+");
  }

  @Override
  public @Nullable RawRecord next() {
    RawRecord record = records.next();
    if (record == null) {
      return null;
    }
    IgnoredFields ignored = mapper.ignored();
    String problem = record.problem();
    if (problem != null) {
      // What follows a colon in the reason is a parser's detail, which may quote the record.
      return ignored.isEmpty()
          ? record
          : RawRecord.malformed(record.line(), WITHHELD, problem.replaceFirst("(?s): .*", ""));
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
      Map<String, @Nullable Object> row = mapper.map(record.line(), fields);
      if (row == null) {
        return RawRecord.dropped(record.line());
      } else if (masked != null) {
        masked.fill(record.line(), fields, row);
      }
      return new RawRecord(
          record.line(), List.copyOf(row.keySet()), new ArrayList<>(row.values()), raw, null);
    } catch (BadValueException e) {
      return RawRecord.malformed(record.line(), raw.get(), String.valueOf(e.getMessage()));
    } catch (BadFileException pastALimit) {
      return RawRecord.malformed(
          record.line(),
          ignored.isEmpty() ? raw.get() : WITHHELD,
          String.valueOf(pastALimit.getMessage()));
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
