package restate.format.protobuf;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.format.Format;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.compression.DecompressedStream;
import restate.format.record.BadFileException;
import restate.format.record.InputLimits;
import restate.format.record.RawRecord;
import restate.model.ReadSettings;

/** Reads messages that each follow their length, as {@code writeDelimitedTo} writes them. */
final class ProtobufReader implements RawRecordReader {
  private final DecompressedStream in;
  private final Descriptor type;
  private final Format format;
  private long number;

  ProtobufReader(Format format, InputFile file, ReadSettings settings) {
    this.format = format;
    this.type = ProtobufFormat.schemaIn(settings).orElseThrow().link();
    this.in = DecompressedStream.open(file, settings);
  }

  @Override
  public @Nullable RawRecord next() {
    byte[] message = nextMessage();
    return message == null ? null : ProtobufRecords.of(number, type, message);
  }

  @Override
  public void copyWithout(BitSet leftOut, OutputStream out) throws IOException {
    DecompressedStream.rewrite(
        in.layers(),
        out,
        plain -> {
          CodedOutputStream framed = CodedOutputStream.newInstance(plain);
          for (byte[] message; (message = nextMessage()) != null; ) {
            if (!leftOut.get(Math.toIntExact(number))) {
              framed.writeByteArrayNoTag(message);
            }
          }
          framed.flush();
        });
  }

  private byte @Nullable [] nextMessage() {
    try {
      int first = in.read();
      if (first < 0) {
        return null;
      }
      number++;
      int length = CodedInputStream.readRawVarint32(first, in);
      if (length < 0 || length > InputLimits.RECORD_BYTES) {
        throw new IOException(
            "message " + number + " claims more than " + InputLimits.RECORD_LIMIT);
      }
      byte[] message = in.readNBytes(length);
      if (message.length < length) {
        throw new EOFException(
            "message "
                + number
                + " is incomplete, or the messages do not each follow their length");
      }
      return message;
    } catch (IOException e) {
      throw BadFileException.corrupt("Protocol Buffers", e);
    }
  }

  @Override
  public Optional<List<String>> names() {
    return Optional.of(ProtobufRecords.names(type));
  }

  @Override
  public Format format() {
    return format;
  }

  @Override
  public String describe() {
    return "protobuf, "
        + type.getFullName()
        + in.layers().stream().map(layer -> ", " + layer).collect(joining());
  }

  @Override
  public void close() {
    in.close();
  }
}
