package restate.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import restate.model.PeriodId;
import restate.storage.FileEntry;

/** What the ledger knows about files, indexed by name and by checksum. */
public final class FileIndex {
  /** This many digits of a checksum identify a duplicate file well enough to look at it. */
  private static final int DIGITS_KEPT = 24;

  private static final int COPIES_KEPT = 1_000;

  private static final Known UNKNOWN = new Known(null, null);

  private final SortedTable storedFiles;
  private final SortedTable storedNames;
  private final Map<String, Known> files = new HashMap<>();
  private final Map<String, String> namesByChecksum = new HashMap<>();
  private final Map<String, PeriodId> begun;
  private final SetMultimap<String, String> skipped = HashMultimap.create();
  private final Queue<Holder> copies = EvictingQueue.create(COPIES_KEPT);
  private final StandingEntries standing;

  /** The part of a checkpoint's head that this class restores. */
  record Stored(
      Map<String, PeriodId> begun, Map<String, Set<String>> skipped, List<Holder> copies) {}

  /** A file that the period has had. */
  public record Holder(PeriodId period, String name) {}

  /** The checksum of the file last loaded from a landing path, and the period that it went to. */
  public record Taken(PeriodId period, String sha256) {}

  /**
   * What is known about one landing path. If the file last seen and the file last loaded have the
   * same checksum, a checkpoint stores it once.
   */
  private record Known(@Nullable FileFingerprint seen, @Nullable Taken taken) {
    static Known read(String name, ByteBuffer value) {
      long size = value.getLong();
      long modified = value.getLong();
      long mark = value.getLong();
      String[] words = words(value).split(" ", -1);
      return new Known(
          new FileFingerprint(name, words[0], size, modified, mark, null),
          words.length == 1
              ? null
              : new Taken(new PeriodId(words[1]), words[words.length > 2 ? 2 : 0]));
    }

    static String words(ByteBuffer value) {
      int start = value.arrayOffset() + value.position();
      return new String(value.array(), start, value.remaining(), UTF_8);
    }

    byte[] bytes() {
      FileFingerprint file = requireNonNull(seen);
      String text = file.sha256();
      if (taken != null) {
        text += " " + taken.period() + (taken.sha256().equals(text) ? "" : " " + taken.sha256());
      }
      byte[] words = text.getBytes(UTF_8);
      return ByteBuffer.allocate(3 * Long.BYTES + words.length)
          .putLong(file.size())
          .putLong(file.modified())
          .putLong(file.mark())
          .put(words)
          .array();
    }
  }

  FileIndex(Checkpoint checkpoint, StandingEntries standing) {
    this.storedFiles = checkpoint.files();
    this.storedNames = checkpoint.names();
    this.standing = standing;
    this.begun = new HashMap<>(checkpoint.head().files().begun());
    checkpoint.head().files().skipped().forEach(skipped::putAll);
    copies.addAll(checkpoint.head().files().copies());
  }

  public Optional<Taken> lastTaken(String name) {
    return Optional.ofNullable(known(name).taken());
  }

  /** Returns the period into which this landing path was loaded, or is being loaded. */
  public Optional<PeriodId> periodOf(String name) {
    return lastTaken(name).map(Taken::period).or(() -> Optional.ofNullable(begun.get(name)));
  }

  /** Returns, by period, the landing files that count as loaded here and not in the other index. */
  public ListMultimap<PeriodId, FileFingerprint> takenBeyond(FileIndex other) {
    ListMultimap<PeriodId, FileFingerprint> found =
        MultimapBuilder.treeKeys().arrayListValues().build();
    for (String name : Sets.union(storedFiles.keys().collect(toSet()), files.keySet())) {
      Known known = known(name);
      Taken taken = known.taken();
      if (taken != null && !taken.equals(other.known(name).taken())) {
        FileFingerprint seen = requireNonNull(known.seen());
        found.put(
            taken.period(),
            seen.sha256().equals(taken.sha256())
                ? seen
                : new FileFingerprint(name, taken.sha256(), 0, 0));
      }
    }
    return found;
  }

  /** Returns the checksums of the files that were skipped under this name. */
  public Set<String> skipped(String name) {
    return Collections.unmodifiableSet(skipped.get(name));
  }

  /** Returns the skipped files, as they were last seen. */
  public List<FileFingerprint> skippedFiles() {
    return skipped.keySet().stream().map(name -> requireNonNull(known(name).seen())).toList();
  }

  /** Returns the last files that were left out as copies. */
  public List<Holder> recentCopies() {
    return List.copyOf(copies);
  }

  /** Returns the landing files that hold rows and that no load takes, as they were last seen. */
  public List<Entry.Strays.Stray> strays() {
    return standing.find(Entry.Strays.class).map(Entry.Strays::files).orElse(List.of());
  }

  /** Returns the periods that are loaded in part, because a file of theirs was still pending. */
  public List<PeriodId> pending() {
    return standing.find(Entry.Pending.class).map(Entry.Pending::periods).orElse(List.of());
  }

  /** Returns the landing file's recorded checksum, if the file is unchanged. */
  public Optional<String> knownChecksum(String name, FileEntry file) {
    return Optional.ofNullable(known(name).seen())
        .filter(seen -> seen.describes(file.size(), file.modified(), file.mark()))
        .map(FileFingerprint::sha256);
  }

  /**
   * Returns the digits of the period into which a landing file was loaded, if it is unchanged, or
   * else null. Several threads may call this at once.
   */
  public @Nullable String periodIfUnchanged(String name, long size, long modified, long mark) {
    Known recent = files.get(name);
    if (recent != null) {
      FileFingerprint seen = recent.seen();
      Taken taken = recent.taken();
      return taken != null
              && seen != null
              && seen.describes(size, modified, mark)
              && seen.sha256().equals(taken.sha256())
          ? taken.period().digits()
          : null;
    }
    // This avoids decoding the whole value, for each of what may be a hundred thousand files.
    ByteBuffer value = storedFiles.get(name).orElse(null);
    if (value == null
        || value.getLong() != size
        || value.getLong() != modified
        || value.getLong() != mark) {
      return null;
    }
    String words = Known.words(value);
    int space = words.indexOf(' ');
    return space < 0 || words.indexOf(' ', space + 1) >= 0 ? null : words.substring(space + 1);
  }

  /**
   * Returns the file with this checksum, or this {@link FileFingerprint#head}, that was loaded
   * last.
   */
  public Optional<Holder> holderOf(String sum) {
    return Optional.ofNullable(namesByChecksum.get(shortened(sum)))
        .or(() -> storedNames.get(shortened(sum)).map(Known::words))
        .map(words -> words.split(" ", 2))
        .map(words -> new Holder(new PeriodId(words[0]), words[1]));
  }

  /** Returns the name under which a file with this checksum was last loaded. */
  public Optional<String> nameOf(String sha256) {
    return holderOf(sha256).map(Holder::name);
  }

  void apply(Entry entry) {
    if (entry instanceof Entry.Skip skip) {
      skipped.put(skip.file().name(), skip.file().sha256());
      see(skip.file());
    } else if (entry instanceof Entry.Checksums checksums) {
      checksums.files().forEach(this::see);
    } else if (entry instanceof Entry.Copies found) {
      for (FileFingerprint file : found.files()) {
        take(found.processTime(), file);
        copies.add(new Holder(found.processTime(), file.name()));
      }
    }
  }

  void begin(PeriodChange change) {
    change.taken().forEach(file -> begun.put(file.name(), change.period()));
  }

  void commit(PeriodChange change) {
    begun.values().removeIf(change.period()::equals);
    for (String name : change.forgotten()) {
      if (lastTaken(name).isPresent()) {
        files.put(name, new Known(known(name).seen(), null));
      }
    }
    for (FileFingerprint file : change.taken()) {
      take(change.period(), file);
      if (file.head() != null) {
        namesByChecksum.put(shortened(file.head()), change.period() + " " + file.name());
      }
    }
    for (Version.SourceFile file : change.version().files()) {
      namesByChecksum.put(shortened(file.sha256()), change.period() + " " + file.name());
    }
  }

  private void take(PeriodId period, FileFingerprint file) {
    files.put(file.name(), new Known(file, new Taken(period, file.sha256())));
  }

  private void see(FileFingerprint file) {
    files.put(file.name(), new Known(file, known(file.name()).taken()));
  }

  Stored stored() {
    return new Stored(begun, allSkipped(), recentCopies());
  }

  /** Returns the checksums of the skipped files, by name. */
  public Map<String, Set<String>> allSkipped() {
    return Multimaps.asMap(Multimaps.unmodifiableSetMultimap(skipped));
  }

  void write(DataOutputStream out) throws IOException {
    storedFiles.write(Maps.transformValues(files, Known::bytes), out);
    storedNames.write(Maps.transformValues(namesByChecksum, name -> name.getBytes(UTF_8)), out);
  }

  private Known known(String name) {
    Known known = files.get(name);
    return known != null
        ? known
        : storedFiles.get(name).map(value -> Known.read(name, value)).orElse(UNKNOWN);
  }

  private static String shortened(String sum) {
    return sum.substring(Math.max(sum.length() - DIGITS_KEPT, 0));
  }
}
