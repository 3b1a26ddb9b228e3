package restate.archive;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import restate.archive.Archive.ArchivedFile;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.storage.ChecksumDelegate;
import restate.storage.Location;

/** Finds intact copies of the files of a version, for reading them again. */
public final class RecordedFiles {
  /** Less than this is summed before a worker would have begun. */
  private static final long LEAST_SHARED_BYTES = 1L << 20;

  private RecordedFiles() {}

  /**
   * Returns inputs that read these files as they were read for the version. Their copies are summed
   * side by side. One that the archive lacks is taken from landing again.
   *
   * @throws Refusal if neither has a file's bytes
   */
  public static List<PeriodRequest.Input> of(
      Version version,
      Collection<Version.SourceFile> files,
      Archive archive,
      Optional<Location> landing) {
    PeriodId period = version.processTime();
    boolean large = files.stream().mapToLong(Version.SourceFile::size).sum() >= LEAST_SHARED_BYTES;
    // A run that writes relies on no sum from before this call.
    ChecksumDelegate sums =
        large ? archive.checksumDelegate().orWorkers() : archive.checksumDelegate();
    sums.prefetch(archive.summedCopies(period, files));
    List<PeriodRequest.Input> inputs = new ArrayList<>();
    for (Version.SourceFile file : files) {
      Location archived = archive.find(period, file.sha256());
      ArchivedFile copy =
          Archive.isIntact(archived, sums)
              ? ArchivedFile.of(file, archived)
              : landing
                  .flatMap(root -> archive.restore(version, file, root))
                  .orElseThrow(() -> missing(period, file.name(), archived));
      inputs.add(PeriodRequest.Input.recorded(version, file, copy));
    }
    return inputs;
  }

  private static Refusal missing(PeriodId period, String name, Location archived) {
    return new Refusal(
        Wording.printable(name)
            + " is needed to rebuild the period. Its archived copy, "
            + archived
            + ", is "
            + (archived.exists() ? "damaged" : "missing or expired")
            + ", and landing does not have those bytes.\nPut the file back in landing, or supply the period's files: restate reprocess --process-time "
            + period
            + " --from DIR --missing drop");
  }
}
