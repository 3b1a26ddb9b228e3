package restate.rows.infer;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import restate.format.Format;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.catalog.Formats;
import restate.format.record.RawRecord;
import restate.model.AddedColumn;
import restate.model.AddedColumns;
import restate.model.ColumnType;
import restate.model.ReadSpec;
import restate.rows.step.RawValues;

/**
 * Finds the new fields of a file without field names: the cells after the last column. A stray
 * delimiter looks the same, so they count only if every row has them.
 */
final class FurtherCells {
  /** This is past the most that a period may add, so that a wider file is refused for that. */
  private static final int MOST = 100;

  private FurtherCells() {}

  /**
   * A table that hides fields gets no such columns, since a field that was inserted would shift a
   * hidden value into one.
   */
  static void read(InputFile file, BitSet rowLines, NewFields found) {
    ReadSpec readSpec = found.readSpec();
    if (!readSpec.hiddenPaths().isEmpty()) {
      return;
    }
    int known = readSpec.positionalFields().size();
    List<TypeInference> cells = new ArrayList<>();
    boolean lastHasValue = false;
    try (RawRecordReader records = Formats.open(file, widened(readSpec, known))) {
      boolean untyped = records.format().has(Format.Trait.UNTYPED);
      for (RawRecord record; (record = records.next()) != null; ) {
        if (record.names() != null || !rowLines.get(Math.toIntExact(record.line()))) {
          continue;
        }
        int further = record.values().size() - known;
        if (further <= 0 || (!cells.isEmpty() && further != cells.size())) {
          return;
        }
        for (int at = 0; at < further; at++) {
          if (at == cells.size()) {
            cells.add(new TypeInference(name(known + at)));
          }
          Object value = record.values().get(known + at);
          cells.get(at).see(value, untyped);
          lastHasValue |= at == further - 1 && RawValues.hasValue(value);
        }
      }
    }
    // Rows that end in a delimiter have an empty last cell.
    for (int at = 0; at < cells.size() - (lastHasValue ? 0 : 1); at++) {
      NewFields.Field field = new NewFields.Field(List.of(), name(known + at), false);
      found.sampler(field, true).add(cells.get(at));
      found.notTime(field);
    }
  }

  private static ReadSpec widened(ReadSpec readSpec, int known) {
    List<AddedColumn> further =
        IntStream.range(known, known + MOST)
            .mapToObj(at -> new AddedColumn("further " + at, ColumnType.STRING, name(at), false))
            .toList();
    AddedColumns added = new AddedColumns(further);
    ReadSpec wide = readSpec.withColumns(added.after(readSpec.columns()));
    return added.complete(wide.takingNewFields(), readSpec.columns());
  }

  private static String name(int position) {
    return "column_" + (position + 1);
  }
}
