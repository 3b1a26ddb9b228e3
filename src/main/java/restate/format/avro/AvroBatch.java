package restate.format.avro;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;
import restate.format.BatchReader;
import restate.format.batch.ByteArena;
import restate.format.batch.FieldBatch;
import restate.format.batch.FieldVector;
import restate.format.batch.PlannedField;
import restate.format.batch.ReadAhead;
import restate.format.record.InputLimits;
import restate.format.record.UnionChoice;
import restate.model.PackedRows;

/** The records of some consecutive blocks, still encoded. Text is used where it lies. */
final class AvroBatch implements BatchReader.Batch {
  private static final int UNKNOWN = -1;

  private final Schema schema;
  private final List<UnionChoice> unions;
  private final ByteArena arena = new ByteArena(ReadAhead.PART_BYTES);
  private final IdentityHashMap<Schema, GenericDatumReader<Object>> readers =
      new IdentityHashMap<>();

  /** Where each record starts. That is known at once only for the first of each block. */
  private int[] starts = {0};

  private int size;
  private byte[] bytes = {};
  private int at;
  private @Nullable BinaryDecoder decoder;

  /**
   * How one value is read. A record that a path leads into has parts, and so has a union that gives
   * no struct.
   */
  private record Step(
      Schema schema,
      PlannedField field,
      UnionChoice unions,
      List<Step> parts,
      @Nullable ChronoUnit timeUnit,
      boolean local) {
    static Step of(Schema schema, PlannedField field, UnionChoice unions) {
      List<Step> parts = new ArrayList<>();
      if (schema.isUnion() && !unions.isStruct(schema, AvroValues::branches)) {
        schema.getTypes().forEach(branch -> parts.add(of(branch, field, unions)));
      } else if (schema.getType() == Schema.Type.RECORD && field.opens() && !field.isTakenWhole()) {
        for (Schema.Field inner : schema.getFields()) {
          parts.add(of(inner.schema(), field.child(inner.name()), unions.inField(inner.name())));
        }
      }
      String logical = schema.getLogicalType() == null ? "" : schema.getLogicalType().getName();
      ChronoUnit timeUnit = logical.contains("timestamp") ? AvroValues.unitOf(logical) : null;
      return new Step(schema, field, unions, parts, timeUnit, logical.startsWith("local"));
    }
  }

  AvroBatch(Schema schema, List<UnionChoice> unions) {
    this.unions = unions;
    this.schema = schema;
  }

  void add(AvroFile.Block block) throws IOException {
    if (block.records() < 0 || block.records() > block.bytes().remaining()) {
      throw new IOException("a block has fewer bytes than records");
    }
    arena.append(block.bytes());
    int first = size;
    size += block.records();
    starts = Ints.ensureCapacity(starts, size + 1, size);
    Arrays.fill(starts, first + 1, size + 1, UNKNOWN);
    starts[size] = arena.size();
    bytes = arena.bytes();
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public long weight() {
    return arena.size();
  }

  @Override
  public ByteArena arena() {
    return arena;
  }

  @Override
  public void fill(FieldBatch target, List<PlannedField> fields) throws IOException {
    Step[] steps = new Step[fields.size()];
    for (int i = 0; i < steps.length; i++) {
      steps[i] = Step.of(schema.getFields().get(i).schema(), fields.get(i), unions.get(i));
    }
    at = 0;
    for (int row = 0; row < target.size(); row++) {
      for (Step step : steps) {
        read(step, target, row);
      }
      endRecord(row);
    }
  }

  @Override
  public List<@Nullable Object> values(int row) throws IOException {
    at = starts[row];
    GenericRecord record = (GenericRecord) decode(schema);
    endRecord(row);
    return AvroValues.fields(record, unions);
  }

  private void endRecord(int row) throws IOException {
    if (at > starts[size] || (starts[row + 1] != UNKNOWN && starts[row + 1] != at)) {
      throw new IOException("a block's records do not end where the block does");
    }
    starts[row + 1] = at;
  }

  private void read(Step given, FieldBatch target, int row) throws IOException {
    Step step =
        given.schema().getType() == Schema.Type.UNION && !given.parts().isEmpty()
            ? given.parts().get(Math.toIntExact(whole()))
            : given;
    PlannedField field = step.field();
    switch (step.schema().getType()) {
      case NULL -> target.put(field, row, FieldVector.NULL, 0);
      case BOOLEAN -> target.put(field, row, FieldVector.BOOLEAN, bytes[at++] == 1 ? 1 : 0);
      case INT, LONG -> readWhole(step, target, row);
      case FLOAT -> {
        double value = Float.intBitsToFloat((int) fixed(Float.BYTES));
        target.put(field, row, FieldVector.FLOAT, Double.doubleToRawLongBits(value));
      }
      case DOUBLE -> target.put(field, row, FieldVector.DOUBLE, fixed(Double.BYTES));
      case STRING -> {
        int length = Objects.checkIndex(Math.toIntExact(whole()), InputLimits.RECORD_BYTES);
        target.putText(field, row, PackedRows.span(at, at + length));
        at += length;
      }
      default -> readOther(step, target, row);
    }
  }

  private void readWhole(Step step, FieldBatch target, int row) {
    long value = step.schema().getType() == Schema.Type.INT ? Math.toIntExact(whole()) : whole();
    LogicalType logical = step.schema().getLogicalType();
    if (logical == null) {
      target.put(step.field(), row, FieldVector.LONG, value);
    } else if (step.timeUnit() != null) {
      target.putTime(step.field(), row, value, step.timeUnit(), step.local());
    } else if (logical instanceof LogicalTypes.Date) {
      target.put(step.field(), row, FieldVector.DATE, value);
    } else {
      target.putObject(step.field(), row, AvroValues.value(value, step.schema(), step.unions(), 1));
    }
  }

  private void readOther(Step step, FieldBatch target, int row) throws IOException {
    if (step.parts().isEmpty()) {
      int depth = step.field().keys().size();
      Object value = AvroValues.value(decode(step.schema()), step.schema(), step.unions(), depth);
      target.putObject(step.field(), row, value);
    }
    for (Step part : step.parts()) {
      read(part, target, row);
    }
  }

  /** Has the library decode a value. */
  private Object decode(Schema type) throws IOException {
    decoder = DecoderFactory.get().binaryDecoder(bytes, at, starts[size] - at, decoder);
    Object value =
        readers.computeIfAbsent(type, any -> new GenericDatumReader<>(type)).read(null, decoder);
    at = starts[size] - decoder.inputStream().available();
    return value;
  }

  /** Reads a variable-length integer in zigzag coding. */
  private long whole() {
    long zigzag = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[at++];
      zigzag |= (next & 0x7fL) << Objects.checkIndex(shift, Long.SIZE);
      if (next >= 0) {
        return zigzag >>> 1 ^ -(zigzag & 1);
      }
    }
  }

  private long fixed(int length) {
    long value = 0;
    for (int index = 0; index < length; index++) {
      value |= (bytes[at++] & 0xffL) << (Byte.SIZE * index);
    }
    return value;
  }
}
