package restate.format.csv;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.RawRecord;
import restate.model.ReadSpec;
import restate.model.Reject;

/**
 * Builds records from the cells of delimited text.
 *
 * @param names the header's field names, or null if cells are matched by position
 * @param lacksColumns whether the file is narrower than the columns, as source.min-fields allows
 */
record CsvRecordBuilder(
    ReadSpec readSpec, CsvDialect layout, @Nullable List<String> names, boolean lacksColumns) {
  CsvRecordBuilder(ReadSpec readSpec, CsvDialect layout, @Nullable List<String> names) {
    this(
        readSpec,
        layout,
        names,
        names == null && layout.width() < readSpec.positionalFields().size());
  }

  RawRecord record(CsvRow cells) {
    String problem = cells.problem() != null ? cells.problem() : widthProblem(cells);
    return problem == null
        ? values(cells)
        : RawRecord.malformed(cells.line(), cells.raw(), problem);
  }

  private @Nullable String widthProblem(CsvRow cells) {
    int found = cells.size();
    int width = layout.width();
    // If rows end in a delimiter, a row that has only the plain width and ends in an empty cell has
    // lost a field.
    boolean lostOne =
        layout.trailingWidth() > width && found == width && cells.isBlankFrom(width - 1);
    if ((found == width && !lostOne)
        || (found == layout.trailingWidth() && cells.isBlankFrom(width))
        || (names == null && !lacksColumns && fitsByPosition(cells))) {
      return null;
    }
    return String.format(
        Locale.ROOT,
        "%s has %s split at %s, where %s",
        readSpec.hiddenPaths().isEmpty() ? Wording.quoted(cells.raw()) : "the line",
        Wording.count(lostOne ? found - 1 : found, "field"),
        layout.separator(),
        expectation(found));
  }

  private String expectation(int found) {
    if (names != null || lacksColumns) {
      return (lacksColumns ? "most lines have " : "the header has ") + layout.width();
    }
    String ifFewer =
        readSpec.read().readsAllForms()
            ? "; if whole files lack the last columns, see source.min-fields"
            : "";
    return "the columns call for "
        + layout.width()
        + (found > layout.width() ? Reject.SEE_EXTRA_COLUMNS : ifFewer);
  }

  /** Returns true if a row of another width predates appended columns, or has cells to ignore. */
  private boolean fitsByPosition(CsvRow cells) {
    return (cells.size() > layout.width() && readSpec.read().ignoreExtraColumns())
        || readSpec.olderWidths().contains(cells.size())
        || (readSpec.olderWidths().contains(cells.size() - 1)
            && cells.isBlankFrom(cells.size() - 1));
  }

  private RawRecord values(CsvRow cells) {
    String nullMarker = CsvReader.nullMarker(readSpec);
    int size = Math.min(cells.size(), layout.width());
    List<@Nullable Object> values = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      String value = cells.values().get(i);
      values.add(value.equals(nullMarker) && !cells.quoted().get(i) ? null : value);
    }
    return new RawRecord(cells.line(), names, values, cells::raw, null);
  }
}
