package restate.rows.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.format.batch.FieldBatch;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PackedRows;
import restate.model.Partition;
import restate.model.PartitionKey;
import restate.model.PartitionSpec;
import restate.model.RowShape;
import restate.rows.step.BadValueException;

/**
 * Makes the values of a row's key columns what its partition will give back. A text that reads back
 * as null becomes null. A value that a folder's name or the metastore cannot keep is refused.
 */
public final class KeyValues {
  /** The longest name of a folder, on a disk and on HDFS. */
  private static final int FOLDER_BYTES = 255;

  /** The longest name of a partition in the metastore's database. */
  private static final int NAME_BYTES = 767;

  private static final int ESCAPE_BYTES = "%2F".length();
  private static final String LONGEST_HOUR = "2099123123";
  private static final String LONGEST_PERIOD = "209912312359";
  private static final CharMatcher BARRED = CharMatcher.anyOf("\0\n\r");

  /** Hive adds no partition that has one of these words anywhere in a value. */
  private static final Pattern RESERVED =
      Pattern.compile(
          "__HIVE_DEFAULT_(ZOOKEEPER_)?PARTITION__|_INTERMEDIATE_(ORIGINAL|ARCHIVED|EXTRACTED)");

  private final List<Column> columns;
  private final int firstKey;

  /** The bytes of a partition's name that the text keys may add to those of null values. */
  private final int spareBytes;

  /** No text of up to this many bytes is too long, however it is escaped. */
  private final int shortBytes;

  public KeyValues(RowShape shape) {
    PartitionSpec keys = shape.keys();
    List<PartitionKey> own = keys.columnKeys();
    String time = LONGEST_HOUR.substring(0, keys.precision());
    String nulls = PartitionSpec.eventKey(time, Collections.nCopies(own.size(), null));
    int longestName = own.stream().mapToInt(key -> key.name().length()).max().orElse(0);
    this.columns = shape.columns();
    this.firstKey = shape.dataColumns().size();
    this.spareBytes = NAME_BYTES - keys.path(keys.partition(nulls, LONGEST_PERIOD)).length();
    this.shortBytes =
        Math.min(FOLDER_BYTES - longestName - 1, spareBytes / Math.max(own.size(), 1))
            / ESCAPE_BYTES;
  }

  /** Changes the row in place, or throws what its reject is to say. */
  public void apply(@Nullable Object[] row) throws BadValueException {
    int spare = spareBytes;
    for (int at = firstKey; at < row.length; at++) {
      Column column = columns.get(at);
      if (row[at] == null && column.type().kind() == ColumnType.Kind.BOOLEAN) {
        throw new BadValueException(
            column.name()
                + " is missing, and Hive reads a null in a boolean partition key as true");
      } else if (PartitionKey.spell(row[at]).equals(PartitionKey.NULL)) {
        row[at] = null;
      } else if (row[at] instanceof String text) {
        try {
          spare -= addedBytes(column.name(), text, spare);
        } catch (BadValueException e) {
          throw e.about(column.name(), text);
        }
      }
    }
  }

  /**
   * Does the same for the rows of a batch, in which a record that is to be rejected becomes odd.
   */
  void apply(List<PackedRows.Vector> vectors, FieldBatch batch) {
    if (firstKey == columns.size()) {
      return;
    }
    for (int row = 0; row < batch.size(); row++) {
      if (batch.isRow(row) && !arePlain(vectors, batch.arena().bytes(), row)) {
        try {
          applyToObjects(vectors, batch, row);
        } catch (BadValueException e) {
          batch.markOdd(row);
        }
      }
    }
  }

  private void applyToObjects(List<PackedRows.Vector> vectors, FieldBatch batch, int row)
      throws BadValueException {
    @Nullable Object[] values = new Object[columns.size()];
    for (int at = firstKey; at < values.length; at++) {
      values[at] = box(vectors.get(at), batch.arena().bytes(), row);
    }
    apply(values);
    for (int at = firstKey; at < values.length; at++) {
      PackedRows.Vector vector = vectors.get(at);
      if (values[at] == null && !vector.isNull(row)) {
        boolean[] nulls = vector.nulls() == null ? new boolean[batch.size()] : vector.nulls();
        nulls[row] = true;
        vectors.set(at, new PackedRows.Vector(vector.type(), vector.cells(), nulls));
      }
    }
  }

  /** Of a value that is not text, only whether it is null matters. */
  private static @Nullable Object box(PackedRows.Vector vector, byte[] bytes, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    long cell = vector.cells()[row];
    return vector.type().isText()
        ? new String(bytes, PackedRows.start(cell), PackedRows.length(cell), UTF_8)
        : (Object) cell;
  }

  /** Returns true if the row is sure to be accepted as it is. It makes no object. */
  private boolean arePlain(List<PackedRows.Vector> vectors, byte[] bytes, int row) {
    for (int at = firstKey; at < vectors.size(); at++) {
      PackedRows.Vector vector = vectors.get(at);
      if (vector.isNull(row)
          ? vector.type().kind() == ColumnType.Kind.BOOLEAN
          : vector.type().isText() && !isPlain(bytes, vector.cells()[row])) {
        return false;
      }
    }
    return true;
  }

  private boolean isPlain(byte[] bytes, long span) {
    int length = PackedRows.length(span);
    int end = PackedRows.start(span) + length;
    if (length == 0 || length > shortBytes || bytes[end - 1] == ' ') {
      return false;
    }
    byte previous = 0;
    for (int at = end - length; at < end; at++) {
      byte next = bytes[at];
      boolean mayBeReserved = previous == '_' && (next == 'H' || next == 'I');
      if (mayBeReserved || (next >= 0 && next < ' ')) {
        return false;
      }
      previous = next;
    }
    return true;
  }

  /** Returns by how much the text makes its partition's name longer than a null would. */
  private static int addedBytes(String key, String text, int spare) throws BadValueException {
    if (BARRED.matchesAnyOf(text)) {
      throw new BadValueException("which has a line break or a NUL, as no partition key may");
    }
    if (text.endsWith(" ")) {
      throw new BadValueException(
          "which ends in a space that the metastore would ignore in a partition key");
    }
    Matcher reserved = RESERVED.matcher(text);
    if (reserved.find()) {
      throw new BadValueException(
          "which has " + reserved.group() + ", a word that Hive reserves in partition keys");
    }
    int folder = Partition.folderName(key, text).getBytes(UTF_8).length;
    if (folder > FOLDER_BYTES) {
      throw new BadValueException(
          "which makes the name of its partition's folder longer than " + FOLDER_BYTES + " bytes");
    }
    int added = folder - Partition.folderName(key, PartitionKey.NULL).length();
    if (added > spare) {
      throw new BadValueException(
          "which makes its partition's name longer than the metastore's " + NAME_BYTES + " bytes");
    }
    return added;
  }
}
