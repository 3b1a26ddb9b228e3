package restate.format.compression;

import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BufferedFSInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.JoinedFiles;
import restate.format.record.BadFileException;
import restate.format.record.InputLimits;

/** The values of a SequenceFile as one stream, each on a line of its own. Keys are left out. */
final class SequenceFileValues extends BulkInputStream {
  /** A sync marker with its escape, which may follow the last record. */
  private static final int SYNC_BYTES = 20;

  private static final int MAGIC_BYTES = 4;

  private final FSDataInputStream in;
  private final SequenceFile.Reader reader;
  private final long size;
  private final boolean lengthPrefixed;
  private final BinaryComparable value;
  private final DataOutputBuffer key = new DataOutputBuffer();
  private final SequenceFile.ValueBytes stored;
  private InputStream current = InputStream.nullInputStream();
  private long records;
  private boolean ended;

  /** With {@code lengthPrefixed}, each value follows its length, as Protocol Buffers are framed. */
  SequenceFileValues(InputFile.Bytes bytes, long size, boolean lengthPrefixed) throws IOException {
    bytes.seek(0);
    this.size = size;
    this.lengthPrefixed = lengthPrefixed;
    this.in = new FSDataInputStream(new BufferedFSInputStream(bytes, 64 * 1024));
    this.reader =
        new SequenceFile.Reader(
            new Configuration(false),
            SequenceFile.Reader.stream(in),
            SequenceFile.Reader.length(size));
    String type = reader.getValueClassName();
    if (!List.of(Text.class.getName(), BytesWritable.class.getName()).contains(type)) {
      throw new BadFileException(
          "its values are " + Wording.quoted(type) + ", and only Text and BytesWritable are read");
    }
    this.value = type.equals(Text.class.getName()) ? new Text() : new BytesWritable();
    this.stored = reader.createValueBytes();
  }

  static boolean startsLike(byte[] head) {
    return head.length >= MAGIC_BYTES
        && head[0] == 'S'
        && head[1] == 'E'
        && head[2] == 'Q'
        && head[3] >= 4
        && head[3] <= 6;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    return current.available() > 0 || advance() ? current.read(buffer, offset, length) : -1;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private boolean advance() throws IOException {
    long before = reader.getPosition();
    if (size - before > SYNC_BYTES) {
      // The library would take a second file's header for the lengths of a huge record.
      if (startsLike(in.readNBytes(MAGIC_BYTES))) {
        throw JoinedFiles.refusal("SequenceFile");
      }
      in.seek(before);
    }
    key.reset();
    if (ended || reader.nextRaw(key, stored) < 0) {
      // The library takes a block that is cut short for the end of the file.
      if (!ended && size != before && size != before + SYNC_BYTES) {
        throw new EOFException("its last block is incomplete");
      }
      ended = true;
      return false;
    }
    records++;
    DataOutputBuffer serialized = new DataOutputBuffer();
    stored.writeUncompressedBytes(serialized);
    ((Writable) value)
        .readFields(
            new DataInputStream(
                new ByteArrayInputStream(serialized.getData(), 0, serialized.getLength())));
    if (value.getLength() > InputLimits.RECORD_BYTES) {
      throw InputLimits.tooLong(records);
    }
    current = new ByteArrayInputStream(framed(value.getBytes(), value.getLength()));
    return true;
  }

  private byte[] framed(byte[] bytes, int length) throws IOException {
    if (lengthPrefixed) {
      byte[] message = new byte[CodedOutputStream.computeUInt32SizeNoTag(length) + length];
      CodedOutputStream out = CodedOutputStream.newInstance(message);
      out.writeUInt32NoTag(length);
      out.writeRawBytes(bytes, 0, length);
      return message;
    }
    byte[] line =
        Arrays.copyOf(bytes, length > 0 && bytes[length - 1] == '\n' ? length : length + 1);
    line[line.length - 1] = '\n';
    return line;
  }
}
