package restate.rows;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.format.RawRecordReader;
import restate.format.batch.ByteArena;
import restate.format.batch.FastPath;
import restate.format.batch.FieldBatch;
import restate.format.batch.PlannedField;
import restate.model.ColumnType;
import restate.model.FieldMapping;
import restate.model.PackedRows;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.rows.convert.BatchConverter;
import restate.rows.convert.RowParser;
import restate.rows.field.BatchRow;
import restate.rows.field.FieldPlan;
import restate.rows.folder.FolderFieldReader;

/** Takes the batches of one file through the steps and the conversion, to a sink. */
final class BatchPipeline implements FastPath {
  private static final Set<ColumnType.Kind> LINE_TYPES =
      Set.of(ColumnType.Kind.INT, ColumnType.Kind.BIGINT);

  private final RowSteps steps;
  private final RowShape shape;
  private final RowParser parser;
  private final RowSink sink;
  private final FieldPlan plan;
  private final List<String> positional;
  private final boolean namesPositions;
  private final List<Integer> lineColumns;
  private boolean recordsHaveNames = true;
  private volatile int expectedRows;

  /** The reader is the one that adds the folders' fields, if any are read. */
  BatchPipeline(
      RawRecordReader records, RowSteps steps, RowShape shape, RowParser parser, RowSink sink) {
    ReadSpec readSpec = steps.readSpec();
    FolderFieldReader below = records instanceof FolderFieldReader reader ? reader : null;
    this.steps = steps;
    this.shape = shape;
    this.parser = parser;
    this.sink = sink;
    this.plan = new FieldPlan(readSpec, below == null ? Map.of() : below.folders().values());
    this.positional = below == null ? readSpec.positionalFields() : below.ownFields();
    this.namesPositions = below != null || !steps.changeNothing();
    this.lineColumns =
        readSpec.names().stream()
            .filter(name -> readSpec.mapping().kindOf(name) == FieldMapping.Kind.LINE)
            .map(readSpec.names()::indexOf)
            .toList();
  }

  /** Returns false if the settings rule out the fast path. */
  boolean isUsable() {
    String eventTime = steps.readSpec().eventTime();
    int eventColumn = steps.readSpec().names().indexOf(eventTime);
    return eventColumn >= 0
        && !lineColumns.contains(eventColumn)
        && lineColumns.stream().allMatch(at -> LINE_TYPES.contains(parser.heldType(at).kind()));
  }

  @Override
  public PlannedField root() {
    return plan.root();
  }

  @Override
  public List<PlannedField> fields(Optional<List<String>> names) {
    recordsHaveNames = names.isPresent() || namesPositions;
    List<String> own = names.orElse(positional);
    return plan.fields(steps.changeNothing() ? own : MappedRecordReader.withoutBlanks(own));
  }

  @Override
  public FieldBatch newBatch(ByteArena arena) {
    return new FieldBatch(arena, plan.width(), shape.columns().size(), expectedRows);
  }

  @Override
  public Converted convert(FieldBatch batch) {
    expectedRows = batch.size() + batch.size() / 16;
    return new Waiting(batch);
  }

  private final class Waiting implements Converted {
    private final FieldBatch batch;
    private final BatchConverter converter;
    private final PackedRows rows;
    private final int[] order;
    private boolean delivered;

    Waiting(FieldBatch batch) {
      this.batch = batch;
      this.converter = new BatchConverter(batch, plan.slots(), parser);
      new BatchRow(plan, batch, converter).apply(steps.all());
      this.rows = converter.convertAll();
      this.order = PackedRows.inOrder(batch.size());
    }

    @Override
    public int deliver(int first, long line) {
      int row = first;
      while (row < batch.size()
          && (lineColumns.isEmpty() || line < Integer.MAX_VALUE - batch.size())) {
        int start = row;
        while (row < batch.size() && batch.isRow(row)) {
          row++;
        }
        if (row > start) {
          pass(start, row - start, line + start - first);
        } else if (batch.isDropped(row)) {
          sink.dropped();
          row++;
        } else {
          break;
        }
      }
      return row - first;
    }

    private void pass(int first, int count, long line) {
      if (!delivered) {
        converter.reportNamed(recordsHaveNames);
        delivered = true;
      }
      for (int column : lineColumns) {
        long[] cells = converter.vector(column).cells();
        for (int i = 0; i < count; i++) {
          cells[first + i] = line + i;
        }
      }
      converter.reportRows(first, count);
      sink.rows(new PackedRows.Slice(rows, order, first, count, line));
    }
  }
}
