package restate.read.task;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.error.Refusal;
import restate.format.FilePart;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.model.Dialect;
import restate.model.ReadSpec;
import restate.model.RowSink;
import restate.rows.RowReader;

/**
 * A file, or a part of one, for a task to read.
 *
 * @param recorded the dialect with which the file was read before, if it was
 * @param judged whether its rejects count against the limit
 * @param schemas the files of {@code kafka.schemas} by name, since that folder is the client's own
 */
record InputSplit(
    String name,
    String uri,
    long size,
    FilePart part,
    ReadSpec readSpec,
    @Nullable Dialect recorded,
    ReadHints.Rules rules,
    ReadHints.@Nullable Remnant remnant,
    boolean judged,
    Map<String, byte[]> schemas) {
  /**
   * How reading a split ended. It has a result, or else a refusal, or else it has neither because
   * the part was not separable.
   */
  record Outcome(RowReader.@Nullable PartResult read, @Nullable String refusal) {}

  static InputSplit whole(InputFile file, ReadSpec readSpec, boolean judged) {
    return new InputSplit(
        file.name(),
        file.location().uri(),
        file.size(),
        FilePart.WHOLE,
        readSpec,
        file.hints().recorded().orElse(null),
        file.hints().rules(),
        file.hints().remnant().orElse(null),
        judged,
        SchemaFolders.pack(readSpec));
  }

  InputSplit withPart(FilePart other) {
    return new InputSplit(
        name, uri, size, other, readSpec, recorded, rules, remnant, judged, schemas);
  }

  Outcome read(ReadRules table, Task.Context context, RowSink sink) {
    ReadHints hints =
        new ReadHints(
            Optional.ofNullable(recorded),
            rules,
            Optional.of(table.bounds().period()),
            context.maskKey(),
            Optional.ofNullable(remnant));
    InputFile file =
        new InputFile(name, context.open(uri), size, hints, position -> context.alive().run());
    try {
      return new Outcome(
          RowReader.readPart(
              file, part, SchemaFolders.unpack(readSpec, schemas), table.shape(), sink),
          null);
    } catch (Refusal refusal) {
      return new Outcome(null, refusal.getMessage());
    } catch (FilePart.NotSeparable e) {
      return new Outcome(null, null);
    }
  }
}
