package restate.rows.map;

import java.util.ArrayList;
import java.util.List;
import restate.format.InputFile;
import restate.model.Column;
import restate.model.ReadSpec;
import restate.rows.folder.FolderFields;
import restate.rows.step.MutableRow;
import restate.rows.step.RowStep;
import restate.rows.step.Slots;

/** The steps that give columns the values that {@code from} and {@code join} ask for. */
public final class MapStep {
  private MapStep() {}

  public static List<RowStep> stepsFor(ReadSpec readSpec, InputFile file) {
    Slots slots = new Slots(readSpec);
    List<RowStep> steps = new ArrayList<>();
    List<RowStep> last = new ArrayList<>();
    for (int at = 0; at < readSpec.columns().size(); at++) {
      Column column = readSpec.columns().get(at);

      int slot = slots.ofColumn(at);
      switch (readSpec.mapping().kindOf(column.name())) {
        case FROM -> {
          for (int other = slot + 1; other < slots.ofColumn(at + 1); other++) {
            steps.add(alternative(slot, other, readSpec.mapping().hasRest()));
          }
        }
        case JOIN -> steps.add(new JoinStep(column, slot, readSpec));
        case FILE -> {
          String name = FolderFields.withoutHidden(file.name(), readSpec);
          steps.add(
              column.type().isTime()
                  ? FileTime.step(column, slot, name, file.hints().period(), readSpec)
                  : row -> row.set(slot, name));
        }
        case LINE -> steps.add(row -> row.setToLine(slot));
        case REST -> last.add(row -> row.set(slot, row.leftOver()));
        case SQL -> {}
      }
    }
    steps.addAll(last);
    return steps;
  }

  /** Takes a later path's field unless the column has a value. Else it belongs in {@code $rest}. */
  private static RowStep alternative(int slot, int other, boolean hasRest) {
    return row -> {
      MutableRow.Content own = row.content(slot);
      if (own == MutableRow.Content.VALUE) {
        if (hasRest && row.content(other) == MutableRow.Content.VALUE) {
          row.leave(other);
        }
      } else if (own == MutableRow.Content.ABSENT
          || row.content(other).compareTo(MutableRow.Content.NULL) > 0) {
        row.copy(other, slot);
      }
    };
  }
}
