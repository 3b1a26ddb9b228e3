package restate.extension.export;

import com.google.common.collect.RangeSet;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.extension.DerivedTable;
import restate.hive.HiveSession;
import restate.hive.ResultSink;

/** A rollup's rows within some times, spelled as its serving table would hold them. */
record RollupLines(
    DerivedTable rollup, Supplier<HiveSession> hive, ServingTable table, RangeSet<Instant> times) {

  /** Reads the rows from Hive, and passes on each as a {@link RowSpool#line}. */
  void forEach(RowSpool.LineVisitor visitor) throws SQLException, IOException {
    try {
      rollup.read(
          hive.get(),
          times,
          new ResultSink() {
            @Override
            public void row(List<@Nullable Object> values) {
              try {
                visitor.visit(spell(values));
              } catch (SQLException | IOException e) {
                throw new UncheckedExportException(e);
              }
            }
          });
    } catch (UncheckedExportException e) {
      e.throwCause();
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
