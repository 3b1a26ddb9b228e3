package restate.archive.erasure;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import restate.archive.Archive;
import restate.archive.ArchiveFolder;
import restate.archive.ErasedFileName;
import restate.archive.PeriodRequest;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.record.BadFileException;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.model.ErasedValues;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.model.ReadSettings;
import restate.model.RowShape;
import restate.storage.ChecksumDelegate;
import restate.storage.Location;

/** Keeps the erased records out of archived files, both those of the past and each new one. */
public final class ArchiveEraser implements AutoCloseable {
  private final Ledger ledger;
  private final Supplier<RowShape> shape;
  private final Optional<MaskKey> maskKey;
  private final boolean writes;
  private final Runnable lockCheck;
  private final Set<List<Object>> clean = new HashSet<>();
  private final SetMultimap<String, String> seen = HashMultimap.create();

  /** What each file's first reading showed, by its checksum. */
  private final Map<String, ErasedFileName.Detected> detected = new HashMap<>();

  /** The rows that a trial has found in files which have nothing else, while memory allows. */
  private final Cache<PeriodRequest.Input, RecordFinder.Found> foundOnTrial =
      CacheBuilder.newBuilder().softValues().build();

  private List<ErasedValues> onTrial = List.of();
  private final TemporaryFolder temporary = new TemporaryFolder();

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

  /** Returns an eraser that changes nothing, and also finds values that the ledger lacks. */
  public ArchiveEraser trying(ErasedValues values) {
    ArchiveEraser trial = new ArchiveEraser(ledger, shape, maskKey, false, lockCheck);
    trial.onTrial = List.of(values);
    return trial;
  }

  /** Takes over what a trial has found, once it is known that just those rows are to go. */
  public void relyOn(ArchiveEraser trial) {
    seen.putAll(trial.seen);
    foundOnTrial.putAll(trial.foundOnTrial.asMap());
  }

  public boolean writes() {
    return writes;
  }

  /** Returns the values that it finds. */
  public List<ErasedValues> values() {
    return Stream.concat(ledger.erasures().values().stream(), onTrial.stream()).toList();
  }

  /** Returns true if anything has ever been erased, so that every file must be searched. */
  public boolean isInUse() {
    return ledger.erasures().count() > 0;
  }

  /**
   * Returns the request with files that have no erased record. Even a file from the archive is
   * searched, since it may have been restored from landing or from a backup.
   *
   * @param later the inputs to leave as they are, because they are searched while they are read
   */
  public PeriodRequest clean(
      PeriodRequest request, Archive archive, Set<PeriodRequest.Input> later) {
    if (!isInUse()) {
      return request;
    }
    if (writes) {
      // A killed load may have copied a file that has changed since, and that nothing will search.
      Set<String> wanted = new HashSet<>(ledger.period(request.period()).checksums());
      request.inputs().forEach(input -> wanted.add(input.copy().sha256()));
      request.taken().forEach(file -> wanted.add(file.sha256()));
      ArchiveFolder.deleteAllBut(archive.folderOf(request.period()), wanted::contains, lockCheck);
      archive.deleter().deleteDrafts(archive.folderOf(Archive.NO_PERIOD));
    }
    PeriodRequest cleaned =
        request.mapInputs(
            input ->
                later.contains(input) ? input : input.readFrom(clean(request.period(), input)));
    SharedCopyCheck.check(cleaned.inputs(), ledger.period(request.period()), values());
    return cleaned;
  }

  /** Returns the input's file without erased records, or throws the {@link Refusal} of a load. */
  Archive.ArchivedFile clean(PeriodId period, PeriodRequest.Input input) {
    if (isClean(input)) {
      return input.copy();
    }
    Archive.ArchivedFile copy = remove(period, input, find(period, input));
    noteClean(input.readFrom(copy));
    return copy;
  }

  /** Returns true if the input is known to have no erased value. */
  boolean isClean(PeriodRequest.Input input) {
    return !isInUse() || clean.contains(key(input));
  }

  /** Notes that the input has been searched, and has no erased value now. */
  public void noteClean(PeriodRequest.Input input) {
    clean.add(key(input));
  }

  /**
   * Returns a new file without erased records. One that no load can read stays as it is if its
   * lines show that it has no value. Otherwise this throws the {@link Refusal} of a load.
   */
  public Archive.ArchivedFile admit(PeriodId period, PeriodRequest.Input input) {
    try {
      return clean(period, input);
    } catch (Refusal unreadable) {
      try {
        if (finder(period, input).inLines(input.readSpec().read()).isEmpty()) {
          return input.copy();
        }
      } catch (BadFileException notText) {
        unreadable.addSuppressed(notText);
      }
      throw unreadable;
    }
  }

  public RecordFinder finder(PeriodId period, PeriodRequest.Input input) {
    FormerColumns former = new FormerColumns(shape.get(), input.readSpec());
    return new RecordFinder(
        open(period, input),
        former.withFormerNames(values()),
        (column, value) -> former.namesNow(column).forEach(name -> seen.put(name, value)));
  }

  /** Finds the erased records as the input is to be read, or throws a load's {@link Refusal}. */
  public RecordFinder.Found find(PeriodId period, PeriodRequest.Input input) {
    RecordFinder.Found found = foundOnTrial.asMap().remove(input);
    if (found == null) {
      found = find(period, input, finder -> finder.sort(input.readSpec(), shape.get()));
    }
    if (!onTrial.isEmpty()
        && !found.lines().isEmpty()
        && !found.inOtherText()
        && found.sorted().orElseThrow().hasOnlyRows()) {
      foundOnTrial.put(input, found);
    }
    found
        .dialect()
        .map(dialect -> ErasedFileName.Detected.of(dialect, input.readSpec()))
        .ifPresent(shown -> detected.putIfAbsent(input.copy().sha256(), shown));
    return found;
  }

  /** Does the same, with a function that reads the file's rows. */
  RecordFinder.Found find(
      PeriodId period, PeriodRequest.Input input, Function<RecordFinder, LineSorter> sorting) {
    OtherReadings others =
        new OtherReadings(
            input, ledger.period(period).current(), other -> finder(period, other), shape.get());
    try {
      RecordFinder finder = finder(period, input);
      RecordFinder.Found found =
          finder.complete(sorting.apply(finder), input.readSpec(), others::rows);
      others.checkSameLines(found.lines());
      return found;
    } catch (BadFileException e) {
      throw new Refusal(Wording.printable(input.name()) + ": " + e.getMessage() + ".");
    }
  }

  /** Returns the erased values that searched records had in this column, as they spelled them. */
  public Set<String> seenIn(String column) {
    return Set.copyOf(seen.get(column));
  }

  /** Writes the input's file again without what was found in it, if there is anything. */
  public Archive.ArchivedFile remove(
      PeriodId period, PeriodRequest.Input input, RecordFinder.Found found) {
    // What was detected in the whole file must also hold for the rest of it.
    Function<Archive.ArchivedFile, InputFile> known =
        copy -> open(period, input.readFrom(copy)).knownAs(found.dialect());
    Archive.ArchivedFile copy = input.copy();
    try {
      if (!found.lines().isEmpty()) {
        FileRewriter rewriter = rewriter(known.apply(copy), copy);
        Location rest =
            found
                .sorted()
                .flatMap(
                    before ->
                        rewriter.withoutRows(found.lines(), before, input.readSpec(), shape.get()))
                .orElseGet(() -> rewriter.withoutRecords(found.lines(), input.readSpec()));
        copy = replace(copy, rest);
      }
      if (found.inOtherText()) {
        InputFile file = known.apply(copy);
        Optional<Location.Content> content =
            new OtherText(file, input.readSpec(), values()).cleaned();
        if (content.isPresent()) {
          copy = replace(copy, rewriter(file, copy).withContent(content.get(), input.readSpec()));
        }
      }
      return copy;
    } catch (BadFileException e) {
      throw new Refusal(
          Wording.printable(input.name())
              + " has erased values, and cannot be written again: "
              + e.getMessage()
              + ".");
    }
  }

  /**
   * What is left of a file that no version reads.
   *
   * @param records how many records it has lost, or would lose
   * @param changed whether it had any value
   */
  public record Cleaned(Archive.ArchivedFile copy, long records, boolean changed) {}

  /**
   * Cleans a file that no version reads, such as a skipped one. If no load can read the file, its
   * lines are searched. If it is not text either, nothing shows that it is clean, so it is deleted,
   * and the result is empty.
   */
  public Optional<Cleaned> cleanUnread(PeriodId period, PeriodRequest.Input input) {
    try {
      RecordFinder.Found found = find(period, input);
      Archive.ArchivedFile copy = writes ? remove(period, input, found) : input.copy();
      return Optional.of(new Cleaned(copy, found.lines().cardinality(), !found.isEmpty()));
    } catch (Refusal unreadable) {
      return cleanLines(finder(period, input), input);
    }
  }

  @Override
  public void close() {
    temporary.close();
  }

  private Optional<Cleaned> cleanLines(RecordFinder finder, PeriodRequest.Input input) {
    try {
      ReadSettings settings = input.readSpec().read();
      BitSet lines = finder.inLines(settings);
      Archive.ArchivedFile copy = input.copy();
      if (writes && !lines.isEmpty()) {
        copy = replace(copy, rewriter(finder.file(), copy).withoutLines(lines, settings));
      }
      return Optional.of(new Cleaned(copy, lines.cardinality(), !lines.isEmpty()));
    } catch (BadFileException notText) {
      delete(input.copy().location());
      return Optional.empty();
    }
  }

  private FileRewriter rewriter(InputFile file, Archive.ArchivedFile copy) {
    // Rewriting would give a damaged file a checksum that fits it.
    if (writes
        && !copy.location().isDraft()
        && !Archive.isIntact(copy.location(), ChecksumDelegate.NONE)) {
      throw new BadFileException("its archived copy is damaged");
    }
    Optional<Entry.ErasureIntent> atWork =
        ledger.maintenance().unfinished(Entry.ErasureIntent.class);
    return new FileRewriter(
        file,
        copy.sha256(),
        writes ? copy.location().parent() : temporary.get(),
        atWork.map(intent -> intent.run().number()).orElse(0L),
        ErasedFileName.detectedIn(copy.location()).orElse(detected.get(copy.sha256())),
        List.of(),
        lockCheck);
  }

  @CanIgnoreReturnValue
  private Archive.ArchivedFile replace(Archive.ArchivedFile old, Location rewritten) {
    if (!rewritten.equals(old.location())) {
      delete(old.location());
    }
    return old.at(rewritten);
  }

  private void delete(Location file) {
    if (writes) {
      lockCheck.run();
      file.delete();
      ErasedFileName.notesOf(file).delete();
    }
  }

  private InputFile open(PeriodId period, PeriodRequest.Input input) {
    return input.open(period, maskKey, position -> {});
  }

  private List<Object> key(PeriodRequest.Input input) {
    return List.of(
        input.name(),
        input.copy().sha256(),
        ErasedFileName.of(input.copy().location()),
        input.readSpec(),
        ledger.erasures().count());
  }
}
