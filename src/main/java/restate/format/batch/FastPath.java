package restate.format.batch;

import com.google.common.collect.Range;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import restate.format.InputFile;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.FieldMapping;
import restate.model.PackedRows;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.rows.convert.BatchConverter;
import restate.rows.convert.DecimalMarkDetector;
import restate.rows.convert.PointRule;
import restate.rows.convert.RowParser;
import restate.rows.field.BatchRow;
import restate.rows.field.FieldPlan;
import restate.rows.folder.FolderFields;

/**
 * Turns batches of records into rows a column at a time, on the worker threads, with no object for
 * a record or for a usual value. Every format that has a fast path fills the same {@link
 * FieldBatch}.
 *
 * <p>The fast path only accepts. It never rejects a record or refuses a file, and it decides
 * nothing about a file's dialect. Such a record is odd, and goes through {@link RowParser} in its
 * turn. So a file gives the same rows and rejects with and without the fast path.
 */
public final class FastPath {
  private final InputFile file;
  private final ReadSpec readSpec;
  private final RowShape shape;
  private final RowParser parser;
  private final DecimalMarkDetector marks;
  private final RowSink sink;
  private final FieldPlan plan;
  private final List<String> positional;
  private final boolean namesPositions;
  private final int[] positions;
  private final int eventColumn;
  private final List<Integer> lineColumns;
  private final long earliest;
  private final long tooLate;
  private boolean recordsHaveNames = true;
  private volatile int expectedRows;

  private FastPath(
      InputFile file,
      ReadSpec readSpec,
      RowShape shape,
      RowParser parser,
      DecimalMarkDetector marks,
      RowSink sink,
      FolderFields folders,
      List<String> positional) {
    this.file = file;
    this.positional = positional;
    this.namesPositions = readSpec.mapsFields() || !folders.values().isEmpty();
    this.readSpec = readSpec;
    this.shape = shape;
    this.parser = parser;
    this.marks = marks;
    this.sink = sink;
    this.plan = new FieldPlan(readSpec, file, folders);
    List<String> names = readSpec.names();
    this.positions = names.stream().mapToInt(shape::indexOf).toArray();
    this.eventColumn = names.indexOf(readSpec.eventTime());
    this.lineColumns =
        readSpec.mapping().sources().entrySet().stream()
            .filter(source -> source.getValue().kind() == FieldMapping.Kind.LINE)
            .map(source -> shape.indexOf(source.getKey()))
            .toList();
    Range<Instant> times = file.hints().eventTimes(readSpec);
    this.earliest = times.hasLowerBound() ? Math.max(nanos(times.lowerEndpoint()), 0) : 0;
    this.tooLate = times.hasUpperBound() ? nanos(times.upperEndpoint()) : Long.MAX_VALUE;
  }

  /** Returns the fast path to this sink, or empty if the settings rule it out. */
  public static Optional<FastPath> of(
      InputFile file,
      ReadSpec readSpec,
      RowShape shape,
      RowParser parser,
      DecimalMarkDetector marks,
      RowSink sink) {
    return Optional.of(
            new FastPath(
                file,
                readSpec,
                shape,
                parser,
                marks,
                sink,
                FolderFields.NONE,
                readSpec.positionalFields()))
        .filter(
            path -> path.eventColumn >= 0 && path.lineColumns.stream().allMatch(path::holdsLine));
  }

  /** Returns the fast path for a file with these folder fields, and these fields by position. */
  public FastPath below(FolderFields folders, List<String> ownFields) {
    return new FastPath(file, readSpec, shape, parser, marks, sink, folders, ownFields);
  }

  /** Returns the record, for a format whose records name their own fields. */
  public PlannedField root() {
    return plan.root();
  }

  /** Returns the fields that all records have. Without names, they are matched by position. */
  public List<PlannedField> fields(Optional<List<String>> names) {
    recordsHaveNames = names.isPresent() || namesPositions;
    return plan.fields(names.orElse(positional));
  }

  /** Starts a batch whose text is in this arena. Any thread may call this. */
  public FieldBatch newBatch(ByteArena arena) {
    return new FieldBatch(arena, plan.slots(), shape.columns().size(), expectedRows);
  }

  /** Converts a batch that has been filled. Any thread may call this. */
  public Converted convert(FieldBatch batch) {
    expectedRows = batch.size() + batch.size() / 16;
    return new Converted(batch);
  }

  private boolean holdsLine(int position) {
    Column column = shape.columns().get(position);
    return Set.of(ColumnType.Kind.INT, ColumnType.Kind.BIGINT).contains(column.type().kind())
        && !column.name().equals(readSpec.eventTime());
  }

  /**
   * Converts a time of whole seconds. One that a long cannot hold becomes the nearest that it can.
   */
  private static long nanos(Instant time) {
    return TimeUnit.SECONDS.toNanos(time.getEpochSecond());
  }

  private PointRule point() {
    Character given = readSpec.read().decimalMark();
    if (given != null) {
      return given == '.' ? PointRule.ALWAYS : PointRule.NEVER;
    }
    return marks.hasSettledOnPoint() ? PointRule.ALWAYS : PointRule.UNLESS_DOUBTFUL;
  }

  /** A batch's rows, which wait for the reader to reach them. */
  public final class Converted {
    private final FieldBatch batch;
    private final BatchConverter converter;
    private final PackedRows rows;
    private final int[] order;
    private final BitSet named = new BitSet();
    private boolean delivered;

    private Converted(FieldBatch batch) {
      this.batch = batch;
      new BatchRow(plan, batch).map();
      converter = new BatchConverter(batch, readSpec, shape, point(), parser::forWorker);
      converter.convertEventTimes(
          batch.slot(plan.firstSlot(eventColumn)), positions[eventColumn], earliest, tooLate);
      for (int column = 0; column < positions.length; column++) {
        if (column != eventColumn) {
          converter.convert(batch.slot(plan.firstSlot(column)), column, positions[column]);
        }
      }
      rows = converter.finish();
      order = IntStream.range(0, batch.size()).toArray();
      for (int column = 0; column < positions.length; column++) {
        named.set(column, isNamed(batch.slot(plan.firstSlot(column))));
      }
    }

    /**
     * Passes the records from this one up to the next odd one to the sink, and returns their
     * number. They must be on consecutive lines. Only the reader's own thread may call this.
     */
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
      if (!delivered && recordsHaveNames) {
        parser.addNamed(named);
      }
      if (!delivered) {
        converter.usedParser().ifPresent(parser::addNamed);
      }
      delivered = true;
      for (int column : lineColumns) {
        long[] cells = rows.vectors().get(column).cells();
        for (int i = 0; i < count; i++) {
          cells[first + i] = line + i;
        }
      }
      sink.rows(new PackedRows.Slice(rows, order, first, count, line));
    }

    private boolean isNamed(FieldVector vector) {
      for (int row = 0; row < batch.size(); row++) {
        if (vector.kinds[row] != FieldVector.ABSENT && batch.isRow(row)) {
          return true;
        }
      }
      return false;
    }
  }
}
