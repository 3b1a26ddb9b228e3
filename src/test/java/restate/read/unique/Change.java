package restate.read.unique;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import restate.storage.Json;
import restate.testing.Event;

/** A change record. Its note tells it from all others. */
record Change(@Nullable String id, @Nullable Integer rev, boolean isDelete, int note) {
  static final String COLUMNS =
      "columns: {id: string, event_time: timestamp, note: int, owner: string, rev: int, op: string}\n";

  static final String COLUMNS_WITHOUT_METADATA =
      COLUMNS.replace(
          "rev: int, op: string",
          "rev: {type: int, stored: false}, op: {type: string, stored: false}");

  static String jsonLines(List<Change> changes) {
    return changes.stream().map(Change::json).collect(joining());
  }

  String owner() {
    return "owner-number-" + note % 11;
  }

  private String json() {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("id", id);
    fields.put("event_time", Event.start(-1 - note % 2).plusSeconds(note).toString());
    fields.put("note", note);
    fields.put("owner", owner());
    fields.put("rev", rev);
    fields.put("op", isDelete ? "D" : "U");
    return Json.text(fields) + "\n";
  }
}
