package restate.archive.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Funnels;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.output.TeeOutputStream;
import org.jspecify.annotations.Nullable;
import restate.archive.ArchiveFolder;
import restate.archive.ErasedFileName;
import restate.error.Refusal;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.catalog.Formats;
import restate.format.record.BadFileException;
import restate.format.record.JsonValues;
import restate.format.record.RawRecord;
import restate.format.text.TextFile;
import restate.format.text.TextRewrite;
import restate.model.DropRule;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.rows.folder.FolderFieldReader;
import restate.storage.ChecksumDelegate;
import restate.storage.FencedDeleter;
import restate.storage.FileWrites;
import restate.storage.Json;
import restate.storage.Location;

/**
 * Replaces an archived file by one without some of its records. The old file goes only once the new
 * one is in place, and has been read back to give every other record as it was.
 *
 * @param folder where the new file goes
 * @param run the run of the erasure at work, for the file's notes
 * @param detected what the file showed when it was whole, for its notes
 * @param droppedBy the rules that have chosen the records, or none if those are erased
 */
record FileRewriter(
    InputFile file,
    String delivered,
    Location folder,
    long run,
    ErasedFileName.@Nullable Detected detected,
    List<DropRule> droppedBy,
    Runnable lockCheck) {

  /**
   * Returns the new file, which is in the old one's format. A reject goes too if it would be read
   * differently without the others, as a line with a stray quote may.
   */
  Location withoutRecords(BitSet chosen, ReadSpec readSpec) {
    BitSet lines = (BitSet) chosen.clone();
    while (true) {
      try (RawRecordReader records = FolderFieldReader.open(file, readSpec)) {
        return store(
            out -> records.copyWithout(lines, out),
            lines,
            !records.keepsLines(),
            draft -> checkSame(lines, draft, readSpec));
      } catch (DisturbedRejectException e) {
        lines.set(e.line);
      }
    }
  }

  /**
   * Returns the new file, or empty unless it is enough to empty these lines of a text in UTF-8. The
   * other lines keep their bytes, so the proof need only show which records are left.
   */
  Optional<Location> withoutRows(
      BitSet lines, LineSorter before, ReadSpec readSpec, RowShape shape) {
    try (RawRecordReader records = FolderFieldReader.open(file, readSpec)) {
      if (!records.keepsLines()
          || !before.result().dialect().members().isEmpty()
          || !before.arePlainRows(lines)) {
        return Optional.empty();
      }
      TextFile text = Formats.text(file, readSpec.read());
      Consumer<Location> proof =
          draft -> {
            if (!before.isLeftIn(rest(draft), readSpec, shape)) {
              throw new BadFileException("its rows are not its lines");
            }
          };
      return text.charset().equals(UTF_8)
          ? Optional.of(store(out -> new TextRewrite(text).blank(lines, out), lines, false, proof))
          : Optional.empty();
    } catch (BadFileException | Refusal notEnough) {
      return Optional.empty();
    }
  }

  /** Returns the new file, which has this content and the same records. */
  Location withContent(Location.Content content, ReadSpec readSpec) {
    BitSet none = new BitSet();
    try {
      return store(content, none, true, draft -> checkSame(none, draft, readSpec));
    } catch (DisturbedRejectException e) {
      throw new BadFileException("line " + e.line + " would be read differently");
    }
  }

  /** Returns the new file for a text that no load can read. */
  Location withoutLines(BitSet lines, ReadSettings settings) {
    return store(
        out -> new TextRewrite(Formats.text(file, settings)).blank(lines, out),
        lines,
        false,
        draft -> {});
  }

  private Location store(
      Location.Content content, BitSet lines, boolean leavesGaps, Consumer<Location> proof) {
    Hasher sum = Hashing.sha256().newHasher();
    Location draft =
        folder.draft(
            out -> {
              OutputStream both = new TeeOutputStream(out, Funnels.asOutputStream(sum));
              OutputStream buffered = new BufferedOutputStream(both, 64 * 1024);
              content.writeTo(buffered);
              buffered.flush();
            });
    long lost = lines.cardinality();
    long erased = ErasedFileName.erasedFrom(file.location()) + (droppedBy.isEmpty() ? lost : 0);
    long dropped = ErasedFileName.droppedFrom(file.location()) + (droppedBy.isEmpty() ? 0 : lost);
    String sha256 = sum.hash().toString();
    Location target =
        folder.child(new ErasedFileName(delivered, erased, dropped, sha256).toString());
    List<DropRule> rules =
        Stream.concat(
                ErasedFileName.readNotes(file.location()).droppedBy().stream(), droppedBy.stream())
            .distinct()
            .toList();

    try {
      proof.accept(draft);
      lockCheck.run();
      ErasedFileName.Notes notes =
          new ErasedFileName.Notes(run, leavesGaps ? gaps(lines) : List.of(), detected, rules);
      FileWrites.replace(ErasedFileName.notesOf(target), Json.bytes(notes));
      if (ArchiveFolder.makeRoomFor(target, ChecksumDelegate.NONE, new FencedDeleter(lockCheck))) {
        lockCheck.run();
        draft.renameUnlessTaken(target);
      }
      return target;
    } finally {
      draft.deleteQuietly();
    }
  }

  /** Returns the numbers that all the erased records had when the file was delivered. */
  private List<Long> gaps(BitSet lines) {
    List<Long> earlier = ErasedFileName.readNotes(file.location()).gaps();
    List<Long> all = new ArrayList<>(earlier);
    int passed = 0;
    for (int line = lines.nextSetBit(0); line >= 0; line = lines.nextSetBit(line + 1)) {
      while (passed < earlier.size() && earlier.get(passed) <= line + passed) {
        passed++;
      }
      all.add((long) line + passed);
    }
    Collections.sort(all);
    return all;
  }

  private InputFile rest(Location rewritten) {
    ReadHints hints = file.hints().withRemnant(Optional.of(new ReadHints.Remnant(List.of(), null)));
    return InputFile.of(file.name(), rewritten.statExisting(), hints);
  }

  private void checkSame(BitSet lines, Location rewritten, ReadSpec readSpec) {
    try (RawRecordReader before = FolderFieldReader.open(file, readSpec);
        RawRecordReader after = FolderFieldReader.open(rest(rewritten), readSpec)) {
      for (RawRecord record; (record = before.next()) != null; ) {
        if (!lines.get(Math.toIntExact(record.line()))
            && !isSame(record, after.next(), before.keepsLines())) {
          if (record.problem() != null) {
            throw new DisturbedRejectException(Math.toIntExact(record.line()));
          }
          throw new BadFileException(
              "without the erased records, line " + record.line() + " would be read differently");
        }
      }
      if (after.next() != null) {
        throw new BadFileException("without the erased records, it would have others");
      }
    }
  }

  private static boolean isSame(RawRecord before, @Nullable RawRecord after, boolean keepsLines) {
    return after != null
        && (!keepsLines || before.line() == after.line())
        && (before.problem() == null) == (after.problem() == null)
        && (before.problem() == null || !keepsLines || before.raw().get().equals(after.raw().get()))
        && Objects.equals(before.names(), after.names())
        && (before.values().equals(after.values())
            || JsonValues.write(before.values()).equals(JsonValues.write(after.values())));
  }

  private static final class DisturbedRejectException extends RuntimeException {
    private final int line;

    DisturbedRejectException(int line) {
      this.line = line;
    }
  }
}
