package restate.input.erasure;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.BadFileException;
import restate.input.ErasedFileName;
import restate.input.InputFile;
import restate.input.ReadHints;
import restate.input.archive.Archive;
import restate.input.archive.ArchiveFolder;
import restate.input.archive.PeriodRequest;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.MaskKey;
import restate.model.ProcessTime;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.storage.HadoopStorage;
import restate.storage.Location;
import restate.storage.RemoteChecksums;

/** Keeps the erased records out of archived files, both those of the past and each new one. */
public final class ArchiveEraser implements AutoCloseable {
  private final Ledger ledger;
  private final Supplier<RowShape> shape;
  private final Optional<MaskKey> maskKey;
  private final boolean writes;
  private final Runnable lockCheck;
  private final Set<List<Object>> clean = new HashSet<>();
  private final SetMultimap<String, String> seen = HashMultimap.create();
  private @Nullable Location temporary;

  /** An eraser that must not write leaves the archive as it is, and works on temporary files. */
  public ArchiveEraser(
      Ledger ledger,
      Supplier<RowShape> shape,
      Optional<MaskKey> maskKey,
      boolean writes,
      Runnable lockCheck) {
    this.ledger = ledger;
    this.shape = shape;
    this.maskKey = maskKey;
    this.writes = writes;
    this.lockCheck = lockCheck;
  }

  /** Returns true if anything has ever been erased, so that every file must be searched. */
  public boolean isInUse() {
    return ledger.erasures().count() > 0;
  }

  /**
   * Returns the request with files that have no erased record. Even a file from the archive is
   * searched, since it may have been restored from landing or from a backup.
   */
  public PeriodRequest clean(PeriodRequest request, Archive archive) {
    if (!isInUse()) {
      return request;
    }
    if (writes) {
      // A killed load may have copied a file that has changed since, and that nothing will search.
      Set<String> wanted =
          Streams.concat(
                  request.inputs().stream().map(input -> input.copy().sha256()),
                  request.taken().stream().map(FileFingerprint::sha256),
                  ledger.period(request.period()).checksums().stream())
              .collect(toSet());
      ArchiveFolder.deleteAllBut(archive.folderOf(request.period()), wanted::contains, lockCheck);
    }
    return request.withInputs(
        request.inputs().stream()
            .map(input -> input.readFrom(clean(request.period(), input)))
            .toList());
  }

  /** Returns the input's file without erased records, or throws the {@link Refusal} of a load. */
  public Archive.ArchivedFile clean(ProcessTime period, PeriodRequest.Input input) {
    if (!isInUse() || clean.contains(key(input.copy(), input.readSpec()))) {
      return input.copy();
    }
    Archive.ArchivedFile copy = remove(period, input, find(period, input));
    clean.add(key(copy, input.readSpec()));
    return copy;
  }

  public RecordFinder finder(ProcessTime period, PeriodRequest.Input input) {
    return new RecordFinder(open(period, input), ledger.erasures().values(), seen::put);
  }

  /** Finds the erased records as the input is to be read, or throws a load's {@link Refusal}. */
  public RecordFinder.Found find(ProcessTime period, PeriodRequest.Input input) {
    return finder(period, input)
        .asLoaded(input.readSpec(), shape.get(), () -> rowsInTable(period, input));
  }

  /** Returns true if any record that has been searched had this value in this column. */
  public boolean hasSeen(String column, String value) {
    return seen.containsEntry(column, value);
  }

  /** Writes the input's file again without the records that were found in it, if there are any. */
  public Archive.ArchivedFile remove(
      ProcessTime period, PeriodRequest.Input input, RecordFinder.Found found) {
    if (found.lines().isEmpty()) {
      return input.copy();
    }
    InputFile file = open(period, input);
    // What was detected in the whole file must also hold for the rest of it.
    ReadHints hints = file.hints();
    InputFile known =
        new InputFile(
            file.name(),
            file.location(),
            file.size(),
            new ReadHints(
                found.dialect().or(hints::recorded),
                hints.rules(),
                hints.period(),
                hints.maskKey()),
            position -> {});
    try {
      return replace(
          input.copy(),
          rewriter(known, input.copy()).withoutRecords(found.lines(), input.readSpec()));
    } catch (BadFileException e) {
      throw new Refusal(
          Wording.printable(input.name())
              + " has erased records, and cannot be written again: "
              + e.getMessage()
              + ".");
    }
  }

  /**
   * Cleans a file that no version reads, such as a skipped one, and returns how many records that
   * takes. If no load can read the file, its lines are searched. If it is not text either, nothing
   * shows that it is clean, so it is deleted, and the result is empty.
   */
  public OptionalLong cleanUnread(ProcessTime period, PeriodRequest.Input input) {
    RecordFinder finder = finder(period, input);
    try {
      RecordFinder.Found found = find(period, input);
      if (writes) {
        remove(period, input, found);
      }
      return OptionalLong.of(found.lines().cardinality());
    } catch (Refusal unreadable) {
      return cleanLines(finder, input);
    }
  }

  @Override
  public void close() {
    Optional.ofNullable(temporary).ifPresent(Location::deleteQuietly);
  }

  /** Returns the lines that the current version takes as rows, if it reads the file otherwise. */
  private BitSet rowsInTable(ProcessTime period, PeriodRequest.Input input) {
    BitSet rows = new BitSet();
    ReadSettings now = input.readSpec().read();
    for (Version version : ledger.period(period).current().stream().toList()) {
      for (Version.SourceFile file : version.files()) {
        ReadSpec readSpec = version.readSpecOf(file);
        boolean numbersAlike =
            readSpec.read().format() == now.format()
                && Objects.equals(readSpec.read().records(), now.records());
        if (file.sha256().equals(input.copy().sha256())
            && file.records() > 0
            && numbersAlike
            && !readSpec.equals(input.readSpec())) {
          PeriodRequest.Input loaded =
              new PeriodRequest.Input(
                  file.name(), input.copy(), file.inLanding(), readSpec, input.origin(), file);
          rows.or(finder(period, loaded).rows(readSpec, shape.get()));
        }
      }
    }
    return rows;
  }

  private OptionalLong cleanLines(RecordFinder finder, PeriodRequest.Input input) {
    try {
      BitSet lines = finder.inLines(input.readSpec().read());
      if (writes && !lines.isEmpty()) {
        replace(
            input.copy(),
            rewriter(finder.file(), input.copy()).withoutLines(lines, input.readSpec().read()));
      }
      return OptionalLong.of(lines.cardinality());
    } catch (BadFileException notText) {
      delete(input.copy().location());
      return OptionalLong.empty();
    }
  }

  private FileRewriter rewriter(InputFile file, Archive.ArchivedFile copy) {
    // Rewriting would give a damaged file a checksum that fits it.
    if (writes && !Archive.isIntact(copy.location(), RemoteChecksums.NONE)) {
      throw new BadFileException("its archived copy is damaged");
    }
    long run =
        ledger
            .maintenance()
            .unfinished(Entry.ErasureIntent.class)
            .map(intent -> intent.run().number())
            .orElse(0L);
    return new FileRewriter(
        file, copy.sha256(), writes ? copy.location().parent() : temporary(), run, lockCheck);
  }

  @CanIgnoreReturnValue
  private Archive.ArchivedFile replace(Archive.ArchivedFile old, Location rewritten) {
    delete(old.location());
    return new Archive.ArchivedFile(old.sha256(), old.size(), rewritten, old.origin());
  }

  private void delete(Location file) {
    if (writes) {
      lockCheck.run();
      file.delete();
      ErasedFileName.notesOf(file).delete();
    }
  }

  private InputFile open(ProcessTime period, PeriodRequest.Input input) {
    return input.open(period, ledger.isLegacy(), maskKey, position -> {});
  }

  private List<Object> key(Archive.ArchivedFile copy, ReadSpec readSpec) {
    return List.of(copy.location(), readSpec, ledger.erasures().count());
  }

  private Location temporary() {
    if (temporary == null) {
      try {
        temporary =
            new HadoopStorage(() -> {})
                .open(Address.ofUri(Files.createTempDirectory("restate").toString()));
      } catch (IOException e) {
        throw new Failure(
            ErrorCode.STORAGE_FAILED,
            "Cannot make a temporary folder: " + Failure.reason(e) + ".",
            e);
      }
    }
    return temporary;
  }
}
