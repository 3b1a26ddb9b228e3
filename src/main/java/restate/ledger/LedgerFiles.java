package restate.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Omittable;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.FileWrites;
import restate.storage.Json;
import restate.storage.Location;
import restate.storage.ObjectStore;

/**
 * Stores each entry as a numbered file, a thousand to a folder. A number can be taken only once, so
 * of two runs that both believe they hold the lock, the slower one cannot append.
 */
class LedgerFiles {
  private static final Logger LOG = LoggerFactory.getLogger(LedgerFiles.class);

  /**
   * Only an entry that release 0.2.0 must refuse has format 2: an intent that continues an earlier
   * one, or a version or a binding with settings that it does not know.
   */
  private static final int NEWEST_FORMAT = 2;

  private static final int PER_FOLDER = 1_000;
  private static final int MOST_KEPT = 64;
  private static final Pattern NAME = Pattern.compile("([0-9]{9})\\.json");

  private static final String FIRST_CHECKSUM = "first_checksum";
  private static final Pattern KEPT_CHECKSUM =
      Pattern.compile("\"" + FIRST_CHECKSUM + "\":\"([0-9a-f]+)\"}\\s*$");

  static final String FOLDER = "ledger";

  private final Location folder;
  private final Map<String, Class<? extends Entry>> extensionTypes = new HashMap<>();
  private final Map<Long, Entry> lately = new LinkedHashMap<>();
  private long length;
  private boolean endsTorn;
  private boolean redacted;

  private record Stored(
      int format,
      Entry entry,
      @Omittable @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Long> continues) {}

  LedgerFiles(Location state, List<LedgerExtension<?>> extensions) {
    this.folder = state.child(FOLDER);
    for (LedgerExtension<?> extension : extensions) {
      for (Class<? extends Entry> type : extension.entryTypes()) {
        extensionTypes.put(requireNonNull(type.getAnnotation(JsonTypeName.class)).value(), type);
      }
    }
  }

  /** Returns ledger files that discard every write, for a dry run. */
  static LedgerFiles readOnly(Location state, List<LedgerExtension<?>> extensions) {
    return new LedgerFiles(state, extensions) {
      @Override
      void append(Entry entry, Map<String, Long> continues) {}

      @Override
      void checkpoint(Function<String, Checkpoint.Head> head, Checkpoint.Tables tables) {}

      @Override
      String lastChecksum() {
        return "";
      }
    };
  }

  String lastChecksum() {
    return checksum(length);
  }

  /** Returns how many entries and changes may be replayed. On S3, each entry takes two requests. */
  int checkpointAfter() {
    return ObjectStore.holds(folder) ? 1 : 64;
  }

  long length() {
    return length;
  }

  /** Skips the entries that a checkpoint of this ledger covers. Call it before reading any. */
  Checkpoint skipToCheckpoint(Predicate<Checkpoint> usable) {
    Checkpoint checkpoint =
        Checkpoint.read(folder)
            .filter(found -> holds(found.head().length(), found.head().lastEntry()))
            .filter(usable)
            .orElse(Checkpoint.EMPTY);
    length = checkpoint.head().length();
    return checkpoint;
  }

  /** Writes a checkpoint. The function {@code head} is given the checksum of the last entry. */
  void checkpoint(Function<String, Checkpoint.Head> head, Checkpoint.Tables tables) {
    if (!redacted) {
      Checkpoint.write(folder, () -> head.apply(checksum(length)), tables);
    }
  }

  /**
   * Returns an entry that was already replayed or skipped. Recent entries are cached, because the
   * periods of a batch ask for the same ones, and an intent for the one that it continues.
   */
  Entry read(long number) {
    Entry known = lately.remove(number);
    return remember(number, known == null ? decode(file(number), json(number)) : known);
  }

  /** Passes each entry that has not been read yet to the reader, with its number. */
  void readNew(ObjLongConsumer<Entry> reader) {
    long last = lastNumber();
    endsTorn = false;
    while (length < last) {
      Location file = file(length + 1);
      Optional<JsonNode> json = parse(file);
      if (json.isEmpty() && length + 1 == last) {
        // The run that wrote this entry stopped here, so the earlier entries are complete.
        LOG.warn("{} was only half written. It counts as not written.", file);
        endsTorn = true;
        return;
      }
      Entry entry = decode(file, json.orElseThrow(() -> damaged(file, "is not JSON")));
      reader.accept(remember(length + 1, entry), length + 1);
      length++;
    }
  }

  /** See {@link ShortIntent} for what an entry may continue. */
  void append(Entry entry, Map<String, Long> continues) {
    Location file = file(length + 1);
    if (endsTorn && file.exists() && parse(file).isEmpty()) {
      file.renameUnlessTaken(file.parent().child(file.name() + ".torn-" + UUID.randomUUID()));
    }
    endsTorn = false;
    boolean isNew =
        !continues.isEmpty()
            || changesOf(entry).stream().anyMatch(change -> change.version().needsNewFormat())
            || (entry instanceof Entry.Bound bound && bound.layout().hasOwnFiles());
    if (!file.create(Json.bytes(new Stored(isNew ? NEWEST_FORMAT : 1, entry, continues)))) {
      throw new Failure(
          ErrorCode.LOCK_LOST,
          "Another run has written to the ledger, so this one has lost the lock and stops."
              + "\nSee what is left to do: restate status");
    }
    length++;
  }

  /**
   * Writes an entry again with other text. It keeps its checksum, by which tables and copies know
   * it. This process still has the old text in memory, so it writes no checkpoint any more.
   */
  void rewrite(long number, ObjectNode json) {
    redacted = true;
    lately.remove(number);
    Checkpoint.delete(folder);
    FileWrites.replace(file(number), Json.bytes(json.put(FIRST_CHECKSUM, checksum(number))));
  }

  ObjectNode json(long number) {
    return (ObjectNode) parse(file(number)).orElseThrow(() -> damaged(file(number), "is not JSON"));
  }

  /** Deletes the entries that killed runs left half written. */
  void deleteLeftovers(FencedDeleter deleter) {
    deleter.deleteDrafts(folder);
    for (FileEntry part : folder.list()) {
      if (part.isFolder()) {
        deleter.deleteIn(part.location(), file -> file.name().matches("\\.draft-.*|.*\\.torn-.*"));
      }
    }
  }

  private Entry remember(long number, Entry entry) {
    lately.put(number, entry);
    if (lately.size() > MOST_KEPT) {
      lately.remove(lately.keySet().iterator().next());
    }
    return entry;
  }

  private long lastNumber() {
    for (FileEntry part : Lists.reverse(folder.list())) {
      List<String> names = part.isFolder() ? part.location().names() : List.of();
      OptionalLong last =
          names.stream()
              .map(NAME::matcher)
              .filter(Matcher::matches)
              .mapToLong(name -> Long.parseLong(name.group(1)))
              .max();
      if (last.isPresent()) {
        return last.getAsLong();
      }
    }
    return 0;
  }

  /**
   * Returns whether the entry exists and has this checksum. It reads the file, because a command
   * without the lock may not have replayed the newest entries.
   */
  boolean holds(long number, String checksum) {
    return file(number).readIfExists().map(LedgerFiles::checksum).equals(Optional.of(checksum));
  }

  private String checksum(long number) {
    return checksum(file(number).read());
  }

  private static String checksum(byte[] entry) {
    int tail = Math.min(entry.length, 64);
    Matcher kept = KEPT_CHECKSUM.matcher(new String(entry, entry.length - tail, tail, UTF_8));
    if (kept.find()) {
      return kept.group(1);
    }
    CRC32C sum = new CRC32C();
    sum.update(entry);
    return Long.toHexString(sum.getValue());
  }

  private Optional<JsonNode> parse(Location file) {
    try {
      return Optional.of(Json.MAPPER.readTree(file.read())).filter(JsonNode::isObject);
    } catch (IOException e) {
      return Optional.empty();
    } catch (Failure e) {
      throw file.exists() ? e : damaged(file, "is missing");
    }
  }

  private static List<PeriodChange> changesOf(Entry entry) {
    return entry instanceof Entry.Intent intent
        ? intent.changes()
        : entry instanceof Entry.Adoption adoption ? adoption.changes() : List.of();
  }

  private Entry decode(Location file, JsonNode json) {
    int format = json.path("format").asInt();
    if (format > NEWEST_FORMAT) {
      throw new Failure(
          ErrorCode.LEDGER_TOO_NEW,
          file
              + " has format "
              + format
              + ", and this restate reads up to "
              + NEWEST_FORMAT
              + ". Upgrade it.");
    }
    JsonNode entry = json.path("entry");

    Class<? extends Entry> extensionType = extensionTypes.get(entry.path("type").asText());
    try {
      if (extensionType != null) {
        return Json.MAPPER.treeToValue(entry, extensionType);
      }
      Stored stored = Json.MAPPER.treeToValue(json, Stored.class);
      return json.has("continues") && stored.entry() instanceof Entry.Intent intent
          ? new ShortIntent(intent, stored.continues()).whole(this::read)
          : stored.entry();
    } catch (IOException e) {
      if (e instanceof InvalidTypeIdException unknown && unknown.getTypeId() != null) {
        throw new Failure(
            ErrorCode.LEDGER_TOO_NEW,
            file
                + " is an entry of type "
                + Wording.quoted(unknown.getTypeId())
                + ", which a newer restate has written. Upgrade this one.",
            e);
      }
      throw damaged(file, "is not an entry (" + Failure.reason(e) + ")");
    }
  }

  private Location file(long number) {
    return folder.child(String.format(Locale.ROOT, "%06d/%09d.json", number / PER_FOLDER, number));
  }

  private Failure damaged(Location file, String fault) {
    return new Failure(
        ErrorCode.LEDGER_DAMAGED,
        "The ledger is damaged: "
            + file
            + " "
            + fault
            + ". The table is untouched.\nRestore that file, or move "
            + folder
            + " aside and rebuild it: restate adopt");
  }
}
