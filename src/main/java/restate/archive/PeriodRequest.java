package restate.archive;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import restate.config.ReplaceMode;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.ledger.FileFingerprint;
import restate.ledger.Version;
import restate.model.Dialect;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.report.PeriodResult;
import restate.storage.Location;

/**
 * A request to replace a period's rows with those of the given files.
 *
 * @param restores for a rollback, the version that it restores
 * @param basis the version whose files are read again with their recorded settings, if any are
 * @param taken landing files that count as loaded once this request is committed
 * @param forgotten names of landing files that count as new if they arrive again
 * @param rowCheck present if the new files may be rows that are delivered again
 */
public record PeriodRequest(
    PeriodId period,
    Version.Kind kind,
    @Nullable Integer restores,
    ReplaceMode replace,
    List<Input> inputs,
    @Nullable Version basis,
    List<FileFingerprint> taken,
    List<String> forgotten,
    Optional<RowCheck> rowCheck) {

  /**
   * Asks for the new files' rows to be compared with the others, of which some have left landing.
   */
  public record RowCheck(Set<String> leftLanding) {}

  /**
   * One file of the request.
   *
   * @param inLanding whether a file of this name was ever taken from the landing folder
   * @param replayed the file's ledger record, if it is to be read as it was before. Its rejects
   *     have then been accepted already.
   */
  public record Input(
      String name,
      Archive.ArchivedFile copy,
      boolean inLanding,
      ReadSpec readSpec,
      PeriodResult.Source origin,
      Version.@Nullable SourceFile replayed) {
    /** Creates an input that is read with this read spec, and whose rejects count as new. */
    public Input(
        String name,
        Archive.ArchivedFile copy,
        boolean inLanding,
        ReadSpec readSpec,
        PeriodResult.Source origin) {
      this(name, copy, inLanding, readSpec, origin, null);
    }

    /**
     * Returns an input that reads this copy of a version's file as it was read for that version.
     */
    public static Input recorded(
        Version version, Version.SourceFile file, Archive.ArchivedFile copy) {
      return new Input(
          file.name(),
          copy,
          file.inLanding(),
          version.readSpecOf(file),
          PeriodResult.Source.ARCHIVE,
          file);
    }

    /** Returns the file to read, with its read hints. */
    public InputFile open(PeriodId period, Optional<MaskKey> maskKey, LongConsumer progress) {

      Location place = copy.location();
      ReadHints hints =
          replayed == null
              ? ReadHints.fresh(Optional.of(period))
              : ReadHints.replay(replayed.dialect(), Optional.of(period));
      hints = hints.withMaskKey(maskKey).withRemnant(ErasedFileName.remnantOf(place, readSpec));
      Optional<Dialect> ofWholeFile =
          ErasedFileName.detectedIn(place)
              .filter(any -> replayed == null || replayed.dialect() == null)
              .filter(detected -> detected.holdsFor(readSpec))
              .map(ErasedFileName.Detected::dialect);
      return new InputFile(name, place, copy.storedSize(), hints, progress).knownAs(ofWholeFile);
    }

    /** Returns the file as a version records it, once reading it has given this many records. */
    public Version.SourceFile toSourceFile(int readSpecIndex, long read, Dialect dialect) {
      return new Version.SourceFile(
          name,
          copy.sha256(),
          copy.size(),
          inLanding,
          readSpecIndex,
          read + copy.erased() + copy.dropped(),
          dialect,
          copy.erased(),
          copy.origin());
    }

    /**
     * Returns by how many records the archived copy differs from the one that the replayed version
     * read.
     */
    public long recordsLostSince() {
      return replayed == null ? 0 : Math.abs(copy.erased() - replayed.erased());
    }

    public Input readFrom(Archive.ArchivedFile other) {
      return new Input(name, other, inLanding, readSpec, origin, replayed);
    }

    /**
     * Returns the same file with a read spec that only hides more, so that it still counts as a
     * replay.
     */
    public Input concealedBy(ReadSpec other) {
      return new Input(name, copy, inLanding, other, origin, replayed);
    }

    public Input readWith(ReadSpec other) {
      return new Input(name, copy, inLanding, other, origin);
    }
  }

  public PeriodRequest {
    inputs = inputs.stream().sorted(Comparator.comparing(Input::name)).toList();
  }

  /** Creates a request whose files are not compared with one another. */
  public PeriodRequest(
      PeriodId period,
      Version.Kind kind,
      @Nullable Integer restores,
      ReplaceMode replace,
      List<Input> inputs,
      @Nullable Version basis,
      List<FileFingerprint> taken,
      List<String> forgotten) {
    this(period, kind, restores, replace, inputs, basis, taken, forgotten, Optional.empty());
  }

  /** Returns a request that overwrites a period with these files, and takes none from landing. */
  public static PeriodRequest of(PeriodId period, Version.Kind kind, List<Input> inputs) {
    return new PeriodRequest(
        period, kind, null, ReplaceMode.OVERWRITE, inputs, null, List.of(), List.of());
  }

  /** Returns a request that reads a version's files as they were read for it, and takes none. */
  public static PeriodRequest replay(
      Version version, Version.Kind kind, Archive archive, Optional<Location> landing) {
    List<Input> inputs =
        version.files().stream().map(file -> archive.recorded(version, file, landing)).toList();
    PeriodId period = version.processTime();
    return new PeriodRequest(
        period, kind, null, ReplaceMode.OVERWRITE, inputs, version, List.of(), List.of());
  }

  public PeriodRequest withInputs(List<Input> others) {
    return new PeriodRequest(
        period, kind, restores, replace, others, basis, taken, forgotten, rowCheck);
  }

  public PeriodRequest mapInputs(UnaryOperator<Input> change) {
    return withInputs(inputs.stream().map(change).toList());
  }

  public PeriodRequest checkingRows(Set<String> leftLanding) {
    Optional<RowCheck> check = Optional.of(new RowCheck(leftLanding));
    return new PeriodRequest(
        period, kind, restores, replace, inputs, basis, taken, forgotten, check);
  }

  public long bytes() {
    return inputs.stream().mapToLong(input -> input.copy().size()).sum();
  }

  /**
   * Returns true if the input's rejects count against the limit, as they were not accepted before.
   */
  public boolean judges(Input input) {
    return input.replayed() == null && kind != Version.Kind.ADOPT;
  }

  /** Returns true if every file is read as it was before, so the rules of the basis apply. */
  public boolean isReplay() {
    return basis != null && inputs.stream().allMatch(input -> input.replayed() != null);
  }
}
