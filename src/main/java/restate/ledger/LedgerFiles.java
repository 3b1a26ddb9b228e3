package restate.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.failure.ErrorCode;
import restate.failure.Failure;
import restate.storage.Listed;
import restate.storage.Location;

/**
 * Stores each entry as a numbered file, a thousand to a folder. A number can be taken only once, so
 * of two runs that both believe they hold the lock, the slower one cannot append.
 */
final class LedgerFiles {
  private static final Logger LOG = LoggerFactory.getLogger(LedgerFiles.class);
  private static final int FORMAT = 1;
  private static final int PER_FOLDER = 1_000;
  private static final Pattern NAME = Pattern.compile("([0-9]{9})\\.json");

  private final Location folder;
  private long length;
  private boolean endsTorn;

  private record Stored(int format, Entry entry) {}

  LedgerFiles(Location folder) {
    this.folder = folder;
  }

  long length() {
    return length;
  }

  void readNew(Consumer<Entry> reader) {
    long last = lastNumber();
    endsTorn = false;
    while (length < last) {
      Location file = file(length + 1);
      Optional<JsonNode> json = parse(file);
      if (json.isEmpty() && length + 1 == last) {
        // Its run stopped here, so what came before still tells the whole story.
        LOG.warn("{} was only half written. It counts as not written.", file);
        endsTorn = true;
        return;
      }
      reader.accept(decode(file, json.orElseThrow(() -> damaged(file, "is not JSON"))));
      length++;
    }
  }

  void append(Entry entry) {
    Location file = file(length + 1);
    if (endsTorn && file.exists() && parse(file).isEmpty()) {
      file.renameUnlessTaken(file.parent().child(file.name() + ".torn-" + UUID.randomUUID()));
    }
    endsTorn = false;
    if (!file.create(Json.bytes(new Stored(FORMAT, entry)))) {
      throw new Failure(
          ErrorCode.LOCK_LOST,
          "Another run has written to the ledger, so this one has lost the lock and stops."
              + "\nSee what is left to do: restate status");
    }
    length++;
  }

  private long lastNumber() {
    for (Listed part : Lists.reverse(folder.list())) {
      OptionalLong last =
          (part.isFolder() ? part.location().list() : List.<Listed>of())
              .stream()
                  .map(file -> NAME.matcher(file.name()))
                  .filter(Matcher::matches)
                  .mapToLong(name -> Long.parseLong(name.group(1)))
                  .max();
      if (last.isPresent()) {
        return last.getAsLong();
      }
    }
    return 0;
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

  private Entry decode(Location file, JsonNode json) {
    int format = json.path("format").asInt();
    if (format > FORMAT) {
      throw new Failure(
          ErrorCode.LEDGER_TOO_NEW,
          file
              + " has format "
              + format
              + ", and this restate reads up to "
              + FORMAT
              + ". Upgrade it.");
    }
    try {
      return Json.MAPPER.treeToValue(json, Stored.class).entry();
    } catch (IOException e) {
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
