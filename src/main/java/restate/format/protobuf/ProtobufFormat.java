package restate.format.protobuf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import restate.config.YamlSection;
import restate.error.Failure;
import restate.format.BinaryFormat;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.model.ReadSettings;
import restate.model.ReadSpec;

/** Protocol Buffers messages of the type that {@code source.protobuf} gives. */
public final class ProtobufFormat extends BinaryFormat {
  private static final String KEY = "protobuf";

  public ProtobufFormat() {
    super("protobuf", null);
  }

  @Override
  public RawRecordReader open(InputFile file, ReadSpec readSpec) {
    return new ProtobufReader(this, file, readSpec.read());
  }

  @Override
  public Optional<Key> key() {
    return Optional.of(new Key(KEY, true, ProtobufFormat::readSchema));
  }

  @Override
  public Optional<String> initAdvice(String refusal) {
    return refusal.contains("source." + KEY)
        ? Optional.of(
            "For Protocol Buffers: restate init --source protobuf.descriptor=FILE --source protobuf.message=NAME")
        : Optional.empty();
  }

  public static Optional<ProtobufSchema> schemaIn(ReadSettings settings) {
    return settings.option(KEY, ProtobufSchema.class);
  }

  private static ProtobufSchema readSchema(YamlSection source, Path base) {
    YamlSection section = source.section(KEY).allowing("descriptor", "message");
    if (!section.has("descriptor") || !section.has("message")) {
      throw source.error(
          KEY,
          "source.protobuf needs two keys, as in {descriptor: events.desc, message: pkg.Event}.");
    }
    String message = section.text("message").orElseThrow();
    return section
        .value("descriptor", file -> ProtobufSchema.of(bytes(base.resolve(file)), message))
        .orElseThrow();
  }

  private static byte[] bytes(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new IllegalArgumentException(Failure.reason(e), e);
    }
  }
}
