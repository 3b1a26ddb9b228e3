package restate.testing;

import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import java.io.ByteArrayOutputStream;
import restate.format.protobuf.ProtobufSchema;

/** A message type {@code shop.Event}, and messages of it as the library writes them. */
public final class ProtobufSamples {
  public static final FileDescriptorSet DESCRIPTORS =
      TestFiles.unchecked(
          () ->
              TextFormat.parse(
                  """
          file {
            name: "events.proto" package: "shop" syntax: "proto3"
            dependency: "google/protobuf/timestamp.proto" dependency: "google/protobuf/wrappers.proto"
            message_type { name: "Unused" field { name: "x" number: 1 type: TYPE_INT32 } }
            enum_type { name: "Kind" value { name: "VIEW" number: 0 } value { name: "BUY" number: 1 } }
            message_type {
              name: "Event"
              field { name: "event_time" number: 1 type: TYPE_MESSAGE type_name: ".google.protobuf.Timestamp" }
              field { name: "note" number: 2 type: TYPE_STRING }
              field { name: "kind" number: 3 type: TYPE_ENUM type_name: ".shop.Kind" }
              field { name: "big" number: 4 type: TYPE_UINT64 }
              field { name: "tags" number: 5 type: TYPE_STRING label: LABEL_REPEATED }
              field { name: "counts" number: 6 type: TYPE_MESSAGE type_name: ".shop.Event.CountsEntry" label: LABEL_REPEATED }
              field { name: "maybe" number: 7 type: TYPE_MESSAGE type_name: ".google.protobuf.Int32Value" }
              nested_type {
                name: "CountsEntry" options { map_entry: true }
                field { name: "key" number: 1 type: TYPE_STRING }
                field { name: "value" number: 2 type: TYPE_INT32 }
              }
            }
          }
          """,
                  FileDescriptorSet.class));

  private static final Descriptor EVENT =
      ProtobufSchema.link(DESCRIPTORS.toByteArray()).get(0).findMessageTypeByName("Event");

  private ProtobufSamples() {}

  /** Parses a message from the text format. */
  public static Message event(String text) {
    return TestFiles.unchecked(
        () -> {
          DynamicMessage.Builder event = DynamicMessage.newBuilder(EVENT);
          TextFormat.merge(text, event);
          return event.build();
        });
  }

  public static byte[] delimited(String... events) {
    return TestFiles.unchecked(
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          for (String event : events) {
            event(event).writeDelimitedTo(bytes);
          }
          return bytes.toByteArray();
        });
  }
}
