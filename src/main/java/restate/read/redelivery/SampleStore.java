package restate.read.redelivery;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.slf4j.LoggerFactory;
import restate.archive.Archive;
import restate.archive.ArchiveFolder;
import restate.archive.ErasedFileName;
import restate.error.Failure;
import restate.error.Pause;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.read.partition.ReadRules;
import restate.storage.Checksum;
import restate.storage.FencedDeleter;
import restate.storage.Folders;
import restate.storage.Json;
import restate.storage.Location;

/**
 * A cache of the samples of each period's files, in {@code samples/<period>/<checksum>} in the
 * state folder. A file's name covers a version and all else that decides what its files give. So a
 * file is never out of date, and also shows that reading them again would give that version.
 */
public final class SampleStore {
  private static final String FORMAT = "samples-1";

  private final Archive archive;
  private final Location folder;
  private final FencedDeleter deleter;
  private final boolean writable;

  /**
   * What is stored for a version.
   *
   * @param files the sample of each of its files
   * @param partitions a hash for each partition that has its rows
   */
  record Stored(List<FileSample> files, Set<Long> partitions) {}

  private SampleStore(Archive archive, boolean writable) {
    this.archive = archive;
    this.folder = archive.folder().parent().child("samples");
    this.deleter = archive.deleter();
    this.writable = writable;
  }

  public static SampleStore of(Archive archive) {
    return new SampleStore(archive, true);
  }

  public static SampleStore readOnly(Archive archive) {
    return new SampleStore(archive, false);
  }

  /** Deletes a period's samples. */
  public void forget(PeriodId period) {
    if (writable) {
      deleter.deleteIn(folder.child(period.digits()), any -> true);
    }
  }

  /** Deletes the samples of these periods, with their folders. */
  public void forgetAll(Predicate<PeriodId> which) {
    Maps.filterKeys(ArchiveFolder.byPeriod(folder), period -> writable && which.test(period))
        .forEach(
            (period, own) -> {
              forget(period);
              Folders.removeEmpty(own);
            });
  }

  /** Returns what is stored for the version, or empty if that is missing or damaged. */
  Optional<Stored> find(Version version, ReadRules rules, RowSampler.Plan plan) {
    Location file = fileOf(version, rules, plan);
    ByteBuffer in;
    try {
      in = ByteBuffer.wrap(file.read());
    } catch (Failure e) {
      Pause.checkInterrupted();
      LoggerFactory.getLogger(SampleStore.class).debug("No samples in {}", file, e);
      return Optional.empty();
    }
    if (in.remaining() <= Integer.BYTES || in.getInt() != checksum(in.array())) {
      return Optional.empty();
    }
    List<FileSample> samples = new ArrayList<>();
    version.files().forEach(any -> samples.add(FileSample.readFrom(in)));
    Set<Long> partitions = new HashSet<>();
    while (in.hasRemaining()) {
      partitions.add(in.getLong());
    }
    return Optional.of(new Stored(samples, partitions));
  }

  /** Stores a version's samples in place of the period's earlier ones. */
  void keep(Version version, ReadRules rules, RowSampler.Plan plan, Stored stored) {
    if (!writable) {
      return;
    }
    int size =
        Integer.BYTES
            + stored.files().stream().mapToInt(FileSample::storedSize).sum()
            + Long.BYTES * stored.partitions().size();
    ByteBuffer bytes = ByteBuffer.allocate(size).position(Integer.BYTES);
    stored.files().forEach(sample -> sample.writeTo(bytes));
    stored.partitions().forEach(bytes::putLong);
    bytes.putInt(0, checksum(bytes.array()));

    Location file = fileOf(version, rules, plan);
    // A run that has lost its lock may hold hashes of rows that have been erased since.
    deleter.lockCheck().run();
    forget(version.processTime());
    deleter.replace(file, out -> out.write(bytes.array()));
  }

  private Location fileOf(Version version, ReadRules rules, RowSampler.Plan plan) {
    List<Object> inputs =
        List.of(
            FORMAT,
            version.as(0, Version.Kind.LOAD),
            rules.shape(),
            rules.end(),
            plan.columns(),
            plan.key(),
            archivedCopies(version));
    return folder.child(version.processTime() + "/" + Checksum.of(Json.text(inputs)));
  }

  /** One listing shows a copy that has gone, has been written to or has lost records. */
  private List<List<Object>> archivedCopies(Version version) {
    Set<String> own = version.files().stream().map(Version.SourceFile::sha256).collect(toSet());
    return archive.folderOf(version.processTime()).list().stream()
        .filter(copy -> own.contains(deliveredAs(copy.location())))
        .map(copy -> List.<Object>of(copy.name(), copy.size(), copy.modified(), copy.mark()))
        .toList();
  }

  private static String deliveredAs(Location copy) {
    return ErasedFileName.of(copy).map(ErasedFileName::delivered).orElse(copy.name());
  }

  /** A file starts with the checksum of the rest. */
  private static int checksum(byte[] file) {
    CRC32C sum = new CRC32C();
    sum.update(file, Integer.BYTES, file.length - Integer.BYTES);
    return (int) sum.getValue();
  }
}
