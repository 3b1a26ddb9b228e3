package restate.rows.mask;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import restate.format.InputFile;
import restate.ledger.Version;
import restate.model.MaskKey;
import restate.model.ReadSpec;
import restate.model.Shaping;
import restate.rows.step.BadValueException;
import restate.rows.step.MutableRow;
import restate.rows.step.RawValues;
import restate.rows.step.RowStep;
import restate.rows.step.Slots;

/**
 * Replaces a column's value by its mask. No other column, and no reject, sees the masked field.
 *
 * @param keepsMasks whether the rows were copied out of the table, and so may have masks already
 */
public record MaskStep(int slot, MaskKey key, boolean keepsMasks) implements RowStep {
  private static final Pattern MASK = Pattern.compile(MaskKey.MASK);

  public static List<RowStep> stepsFor(ReadSpec readSpec, InputFile file) {
    Shaping shaping = readSpec.shaping();
    Slots slots = new Slots(readSpec);
    boolean keepsMasks = file.name().equals(Version.RECOVERED_ROWS);
    List<RowStep> steps = new ArrayList<>();
    for (int at = 0; at < readSpec.columns().size(); at++) {
      String name = readSpec.columns().get(at).name();
      if (shaping.masked().contains(name) && !readSpec.mapping().isComputed(name)) {
        MaskKey key = MaskKey.require(file.hints().maskKey(), shaping.maskKey());
        steps.add(new MaskStep(slots.ofColumn(at), key, keepsMasks));
      }
    }
    return steps;
  }

  @Override
  public void apply(MutableRow row) throws BadValueException {
    Object value = row.get(slot);
    if (value != null) {
      row.set(slot, mask(value));
    }
  }

  private String mask(Object value) {
    if (keepsMasks && MASK.matcher(RawValues.text(value)).matches()) {
      return RawValues.text(value);
    }
    return key.mask(value instanceof byte[] bytes ? bytes : RawValues.text(value).getBytes(UTF_8));
  }
}
