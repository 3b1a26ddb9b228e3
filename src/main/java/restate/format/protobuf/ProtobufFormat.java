package restate.format.protobuf;

import static restate.config.ValueType.LOCAL_PATH;
import static restate.config.ValueType.TEXT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import restate.config.Key;
import restate.config.KeyGroup;
import restate.config.ValueKey;
import restate.config.YamlSection;
import restate.error.Failure;
import restate.format.BinaryFormat;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.model.ReadSettings;
import restate.model.ReadSpec;

/** Protocol Buffers messages of the type that {@code source.protobuf} gives. */
public final class ProtobufFormat extends BinaryFormat {
  private static final KeyGroup KEYS = new KeyGroup(TITLE);
  private static final Key PROTOBUF =
      KEYS.section(
          "source.protobuf",
          """
          Reads Protocol Buffers messages of up to 2,000,000 bytes, each after its length, or one in
          each value of a SequenceFile or a Kafka topic. Both of its keys are required. An unset
          field is its declared default or null if it tracks presence, and otherwise zero, false or
          empty. An enum gives its name, and a `Timestamp` or a wrapper type its value.""");
  private static final ValueKey<Path> DESCRIPTOR =
      KEYS.value(
          "source.protobuf.descriptor",
          LOCAL_PATH,
          """
          The file that `protoc --include_imports --descriptor_set_out` writes. It may leave out
          `google/protobuf/*`, `google/type/*` and `confluent/type/decimal.proto`. The ledger
          records the types, so old files stay readable when it changes.""");
  private static final ValueKey<String> MESSAGE =
      KEYS.value(
          "source.protobuf.message",
          TEXT,
          "The full name of the message's type, such as `shop.Event`.");

  public ProtobufFormat() {
    super("protobuf", null);
  }

  @Override
  public RawRecordReader open(InputFile file, ReadSpec readSpec) {
    return new ProtobufReader(this, file, readSpec.read());
  }

  @Override
  public Optional<OwnKey> key() {
    return Optional.of(new OwnKey(KEYS, true, ProtobufFormat::readSchema));
  }

  @Override
  public Optional<String> initAdvice(String refusal) {
    return refusal.contains("source." + PROTOBUF.name())
        ? Optional.of(
            "For Protocol Buffers: restate init --source protobuf.descriptor=FILE --source protobuf.message=NAME")
        : Optional.empty();
  }

  public static Optional<ProtobufSchema> schemaIn(ReadSettings settings) {
    return settings.option(PROTOBUF.name(), ProtobufSchema.class);
  }

  private static ProtobufSchema readSchema(YamlSection root) {
    if (!DESCRIPTOR.isSet(root) || !MESSAGE.isSet(root)) {
      throw PROTOBUF.error(
          root,
          "source.protobuf needs two keys, as in {descriptor: events.desc, message: pkg.Event}.");
    }
    String message = MESSAGE.get(root);
    return DESCRIPTOR.find(root, file -> ProtobufSchema.of(bytes(file), message)).orElseThrow();
  }

  private static byte[] bytes(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (NoSuchFileException e) {
      throw new IllegalArgumentException(
          "there is no file " + file + ". Make it with protoc --include_imports -o", e);
    } catch (IOException e) {
      throw new IllegalArgumentException(Failure.reason(e), e);
    }
  }
}
