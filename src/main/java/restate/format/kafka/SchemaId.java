package restate.format.kafka;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What names a value's schema in Confluent's wire format: a zero byte and a number, or a one and a
 * GUID. It precedes the value, or else it is in a header of the record.
 */
public record SchemaId(int number, @Nullable UUID guid) {
  /** The name of that header. */
  public static final String HEADER = "__value_schema_id";

  private static final int NUMBER_BYTES = 5;
  private static final int GUID_BYTES = 17;

  /** Returns the id in the header, or else the one with which the value starts. */
  public static Optional<SchemaId> of(byte @Nullable [] header, byte @Nullable [] value) {
    return value == null ? Optional.empty() : inHeader(header).or(() -> numbered(value));
  }

  static Optional<SchemaId> inHeader(byte @Nullable [] header) {
    if (header != null && header.length >= GUID_BYTES && header[0] == 1) {
      ByteBuffer bytes = ByteBuffer.wrap(header, 1, GUID_BYTES - 1);
      return Optional.of(new SchemaId(0, new UUID(bytes.getLong(), bytes.getLong())));
    }
    return numbered(header);
  }

  /** Returns how many bytes the id takes. */
  int length() {
    return guid == null ? NUMBER_BYTES : GUID_BYTES;
  }

  @Override
  public String toString() {
    return guid == null ? Integer.toString(number) : guid.toString();
  }

  private static Optional<SchemaId> numbered(byte @Nullable [] bytes) {
    return bytes != null && bytes.length >= NUMBER_BYTES && bytes[0] == 0
        ? Optional.of(new SchemaId(ByteBuffer.wrap(bytes).getInt(1), null))
        : Optional.empty();
  }
}
