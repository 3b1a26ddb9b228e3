package restate.datafile;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;
import restate.model.PartitionSpec;
import restate.model.RowBatch;
import restate.model.RowShape;

/** Sorts the rows of an event hour into the partitions for which files are staged. */
public interface RowKeys {
  /** Returns the positions of the columns on which a row's key depends, besides its hour. */
  List<Integer> columns();

  /** Returns ASCII text that only the rows of one partition have. */
  String eventKey(EventHour hour, RowBatch rows, int row);

  /** Returns the {@link PartitionSpec event keys} of a table that has these partition keys. */
  static RowKeys of(RowShape shape) {
    List<Integer> columns =
        IntStream.range(shape.dataColumns().size(), shape.columns().size()).boxed().toList();
    return new RowKeys() {
      @Override
      public List<Integer> columns() {
        return columns;
      }

      @Override
      public String eventKey(EventHour hour, RowBatch rows, int row) {
        List<@Nullable Object> values = new ArrayList<>();
        columns.forEach(column -> values.add(rows.value(row, column)));
        return PartitionSpec.eventKey(shape.keys().timeOf(hour), values);
      }
    };
  }
}
