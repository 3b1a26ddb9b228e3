package restate.input.archive;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import restate.config.ReplaceMode;
import restate.input.InputFile;
import restate.input.ReadHints;
import restate.ledger.FileFingerprint;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.model.ReadSpec;
import restate.report.PeriodResult;
import restate.storage.Location;

/**
 * What a period is to hold.
 *
 * @param restores for a rollback, the version that it puts back
 * @param basis the version whose files are read again as they were read then, if any are
 * @param taken landing files that count as loaded once this is committed
 * @param forgotten landing names that count as new if they come again
 */
public record PeriodRequest(
    ProcessTime period,
    Version.Kind kind,
    @Nullable Integer restores,
    ReplaceMode replace,
    List<Input> inputs,
    @Nullable Version basis,
    List<FileFingerprint> taken,
    List<String> forgotten) {

  /**
   * One file.
   *
   * @param inLanding whether a file of this name was ever taken from the landing folder
   * @param replayed its record, if it is to be read as it was read then. Its bad rows have been
   *     accepted.
   */
  public record Input(
      String name,
      Archive.ArchivedFile copy,
      boolean inLanding,
      ReadSpec recipe,
      PeriodResult.Source origin,
      Version.@Nullable SourceFile replayed) {
    /** A file to be read with these settings, and judged. */
    public Input(
        String name,
        Archive.ArchivedFile copy,
        boolean inLanding,
        ReadSpec recipe,
        PeriodResult.Source origin) {
      this(name, copy, inLanding, recipe, origin, null);
    }

    /** A version's file, to be read as it was read then. */
    public static Input recorded(
        Version version, Version.SourceFile file, Archive archive, Optional<Location> landing) {
      return new Input(
          file.name(),
          archive.require(version.processTime(), file, landing),
          file.inLanding(),
          version.readSpecOf(file),
          PeriodResult.Source.ARCHIVE,
          file);
    }

    /**
     * Returns the file to read, with what is known of it. A legacy ledger still guesses encodings.
     */
    public InputFile open(ProcessTime period, boolean legacyLedger, LongConsumer progress) {
      return new InputFile(
          name,
          copy.location(),
          copy.size(),
          replayed == null
              ? ReadHints.fresh(legacyLedger, Optional.of(period))
              : ReadHints.replay(replayed.dialect()),
          progress);
    }

    public Input readWith(ReadSpec other) {
      return new Input(name, copy, inLanding, other, origin);
    }
  }

  public PeriodRequest {
    inputs = inputs.stream().sorted(Comparator.comparing(Input::name)).toList();
  }
}
