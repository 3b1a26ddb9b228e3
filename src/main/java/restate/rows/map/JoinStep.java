package restate.rows.map;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ReadSpec;
import restate.rows.step.BadValueException;
import restate.rows.step.MutableRow;
import restate.rows.step.RawValues;
import restate.rows.step.RowStep;
import restate.rows.timeparts.JoinedTime;

/** Joins a column from the parts that are there. A time without one of its parts is a reject. */
final class JoinStep implements RowStep {
  private final String column;
  private final int slot;
  private final List<String> paths;
  private final boolean needsAll;
  private final @Nullable JoinedTime time;

  JoinStep(Column column, int slot, ReadSpec readSpec) {
    this.column = column.name();
    this.slot = slot;
    this.paths = readSpec.mapping().pathsOf(column.name());
    this.needsAll = !column.type().isText() || column.name().equals(readSpec.eventTime());
    this.time = column.type().isTime() ? new JoinedTime(paths, readSpec.read().timeFormat()) : null;
  }

  @Override
  public void apply(MutableRow row) throws BadValueException {
    List<String> texts = new ArrayList<>(paths.size());
    String missing = null;
    boolean present = false;
    for (int part = 0; part < paths.size(); part++) {
      MutableRow.Content content = row.content(slot + part);
      present |= content != MutableRow.Content.ABSENT;
      if (content == MutableRow.Content.VALUE) {
        texts.add(RawValues.text(row.get(slot + part)));
      } else {
        missing = paths.get(part);
      }
    }
    if (texts.isEmpty()) {
      if (present) {
        row.set(slot, null);
      }
    } else if (missing != null && needsAll) {
      throw new BadValueException(column + " lacks its part " + Wording.quoted(missing));
    } else {
      row.set(slot, time == null ? String.join(" ", texts) : time.of(texts));
    }
  }
}
