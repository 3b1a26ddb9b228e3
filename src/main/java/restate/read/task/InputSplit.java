package restate.read.task;

import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.error.Refusal;
import restate.format.FilePart;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.model.Dialect;
import restate.model.ReadSpec;
import restate.model.RowSink;
import restate.read.partition.ReadRules;
import restate.rows.ReadResult;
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

  /** Reads the split into the sink, and then asks what was found. */
  <S> SplitResults.Outcome<S> read(
      ReadRules table, Task.Context context, RowSink sink, Supplier<S> found) {
    ReadHints hints =
        new ReadHints(
            Optional.ofNullable(recorded),
            rules,
            Optional.of(table.period()),
            context.maskKey(),
            Optional.ofNullable(remnant));
    InputFile file =
        new InputFile(name, context.open(uri), size, hints, position -> context.alive().run());
    try {
      ReadResult read =
          RowReader.readPart(
              file, part, SchemaFolders.unpack(readSpec, schemas), table.shape(), sink);
      return new SplitResults.Outcome<>(read, null, found.get());
    } catch (Refusal refusal) {
      return new SplitResults.Outcome<>(null, refusal.getMessage(), found.get());
    } catch (FilePart.NotSeparable e) {
      return new SplitResults.Outcome<>(null, null, found.get());
    }
  }
}
