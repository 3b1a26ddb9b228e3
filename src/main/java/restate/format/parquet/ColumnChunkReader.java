package restate.format.parquet;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.util.Arrays;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;
import restate.format.batch.ByteArena;
import restate.model.PackedRows;

/** Decodes one column of a row group, a batch of records at a time. */
final class ColumnChunkReader extends PrimitiveConverter {
  private final ColumnDescriptor column;
  private final ColumnReader reader;
  private long entriesLeft;
  private @Nullable Dictionary dictionary;

  /** Where the batch's arena has each entry of the dictionary, plus one, or 0 if it has not. */
  private long[] copied = {};

  private ByteArena arena = new ByteArena(0);
  private long value;
  private long weight;

  ColumnChunkReader(
      ColumnDescriptor column, PageReader pages, VersionParser.@Nullable ParsedVersion writer) {
    this.column = column;
    this.entriesLeft = pages.getTotalValueCount();
    this.reader = new ColumnReaderImpl(column, pages, this, writer);
  }

  /** Decodes the next records. Their bytes are appended to the arena. */
  ColumnEntries read(int rows, ByteArena bytes) throws EOFException {
    arena = bytes;
    weight = 0;
    Arrays.fill(copied, 0);
    ColumnEntries entries = new ColumnEntries(column, rows, bytes);
    boolean isBytes = hasDictionarySupport();
    int defined = column.getMaxDefinitionLevel();
    for (int row = 0; row < rows; row++) {
      entries.startRow(row);
      do {
        if (entriesLeft-- == 0) {
          throw new EOFException("a column has fewer values than its row group has rows");
        }
        int definition = reader.getCurrentDefinitionLevel();
        value = 0;
        if (definition == defined) {
          reader.writeCurrentValueToConverter();
        }
        entries.add(reader.getCurrentRepetitionLevel(), definition, value);
        reader.consume();
        weight += Long.BYTES + (isBytes ? PackedRows.length(value) : 0);
      } while (reader.getCurrentRepetitionLevel() > 0);
    }
    return entries;
  }

  /** Returns the bytes that the last records would take with no dictionary. */
  long weight() {
    return column.getMaxRepetitionLevel() == 0 ? weight : 2 * weight;
  }

  /** Bytes are taken from a dictionary by index, so that each entry is copied once for a batch. */
  @Override
  public boolean hasDictionarySupport() {
    return column.getPrimitiveType().getPrimitiveTypeName().javaType == Binary.class;
  }

  @Override
  public void setDictionary(Dictionary entries) {
    dictionary = entries;
    copied = new long[entries.getMaxId() + 1];
  }

  @Override
  public void addValueFromDictionary(int id) {
    if (copied[id] == 0) {
      addBinary(requireNonNull(dictionary).decodeToBinary(id));
      copied[id] = value + 1;
    }
    value = copied[id] - 1;
  }

  @Override
  public void addBinary(Binary bytes) {
    value = arena.append(bytes.toByteBuffer());
  }

  @Override
  public void addBoolean(boolean truth) {
    value = truth ? 1 : 0;
  }

  @Override
  public void addDouble(double number) {
    value = Double.doubleToRawLongBits(number);
  }

  @Override
  public void addFloat(float number) {
    addDouble(number);
  }

  @Override
  public void addInt(int number) {
    value = number;
  }

  @Override
  public void addLong(long number) {
    value = number;
  }
}
