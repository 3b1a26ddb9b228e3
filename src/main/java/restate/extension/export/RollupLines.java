package restate.extension.export;

import com.google.common.collect.RangeSet;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.extension.DerivedTable;
import restate.table.EventTable;

/** A rollup's rows within some times, spelled as its serving table would hold them. */
record RollupLines(
    DerivedTable rollup, EventTable events, ServingTable table, RangeSet<Instant> times) {

  /**
   * Reads the rows from Hive, and passes on each as a {@link RowSpool#line}. The visitor gets one
   * row at a time, but not always on this thread.
   */
  void forEach(RowSpool.LineVisitor visitor) throws SQLException, IOException {
    try (BackgroundSink sink = new BackgroundSink(values -> visit(visitor, values))) {
      rollup.read(events, times, sink);
      sink.finish();
    } catch (UncheckedExportException e) {
      e.throwCause();
    }
  }

  private void visit(RowSpool.LineVisitor visitor, List<@Nullable Object> values) {
    try {
      visitor.visit(spell(values));
    } catch (SQLException | IOException e) {
      throw new UncheckedExportException(e);
    }
  }

  private String spell(List<@Nullable Object> values) {
    List<@Nullable String> row = new ArrayList<>(values.size());
    for (ExportColumn column : table.columns()) {
      row.add(column.fromHive(values.get(row.size())));
    }
    return RowSpool.line(row);
  }
}
