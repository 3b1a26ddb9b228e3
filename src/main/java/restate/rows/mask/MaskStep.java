package restate.rows.mask;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.format.InputFile;
import restate.ledger.Version;
import restate.model.FieldMapping;
import restate.model.MaskKey;
import restate.model.ReadSpec;
import restate.model.Shaping;
import restate.rows.field.ColumnFields;
import restate.rows.step.BadValueException;

/** Gives the masked columns their values. No other code reads those fields of a record. */
public final class MaskStep {
  private static final Pattern MASK = Pattern.compile(MaskKey.MASK);

  private final MaskKey key;
  private final boolean mayBeMasked;
  private final ColumnFields fields;

  public MaskStep(ReadSpec readSpec, InputFile file) {
    List<String> masked = readSpec.shaping().masked();
    this.key = MaskKey.require(file.hints().maskKey(), readSpec.shaping().maskKey());
    this.mayBeMasked = file.name().equals(Version.RECOVERED_ROWS);
    this.fields =
        new ColumnFields(
            new ReadSpec(
                readSpec.columns().stream()
                    .filter(column -> masked.contains(column.name()))
                    .toList(),
                List.of(),
                readSpec.eventTime(),
                readSpec.zone(),
                readSpec.read().ignoringExtraColumns(),
                new FieldMapping(
                    Maps.filterKeys(readSpec.mapping().sources(), masked::contains), List.of()),
                Shaping.NONE),
            file.name());
  }

  public void fill(long line, Map<?, ?> record, Map<String, @Nullable Object> row)
      throws BadValueException {
    requireNonNull(fields.map(line, record))
        .forEach((column, value) -> row.put(column, value == null ? null : mask(value)));
  }

  public ColumnFields fields() {
    return fields;
  }

  /** Rows that were copied out of the table keep the masks that they have. */
  public String mask(Object value) {
    if (mayBeMasked && MASK.matcher(ColumnFields.text(value)).matches()) {
      return ColumnFields.text(value);
    }
    return key.mask(
        value instanceof byte[] bytes ? bytes : ColumnFields.text(value).getBytes(UTF_8));
  }
}
