package restate.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import restate.model.ErasedValues;
import restate.storage.FencedDeleter;

/**
 * Takes erased values out of the ledger's free text: the reasons that people gave, and those of
 * refusals, which quote records. This is the only change that an entry ever undergoes.
 */
final class LedgerRedaction {
  private static final String REASON = "reason";
  private static final String WITHHELD =
      "Its reason quoted a record that has been erased. To see what is still wrong: restate load";

  /** The fields with a file's name or a rule of {@code source.drop}, on which replays depend. */
  private static final List<String> KEPT_FIELDS = List.of("name", "values", "matches");

  private final LedgerFiles store;

  LedgerRedaction(LedgerFiles store) {
    this.store = store;
  }

  /** Reads every entry. Returns true if a value stays in a field that cannot be changed. */
  boolean perform(List<ErasedValues> erased, Runnable lockCheck) {
    boolean stays = false;
    for (long number = 1; number <= store.length(); number++) {
      ObjectNode json = store.json(number);
      boolean changed = false;
      for (JsonNode owner : json.findParents(REASON)) {
        changed |= redact((ObjectNode) owner, erased);
      }
      if (changed) {
        lockCheck.run();
        store.rewrite(number, json);
      }
      stays |=
          KEPT_FIELDS.stream()
              .flatMap(field -> json.findValues(field).stream())
              .anyMatch(
                  value ->
                      erased.stream().anyMatch(values -> values.occursInName(value.toString())));
    }
    store.deleteLeftovers(new FencedDeleter(lockCheck));
    return stays;
  }

  private static boolean redact(ObjectNode owner, List<ErasedValues> erased) {
    String before = owner.path(REASON).asText("");
    String after = before;
    for (ErasedValues values : erased) {
      after =
          owner.path("type").asText().equals("refused") && quotes(before, values)
              ? WITHHELD
              : values.redact(after);
    }
    if (!after.equals(before)) {
      owner.put(REASON, after);
    }
    return !after.equals(before);
  }

  /** A refusal has records between quotes, with their tabs written as \t. */
  private static boolean quotes(String reason, ErasedValues values) {
    int first = reason.indexOf('"');
    return first >= 0
        && values.occursIn(reason.substring(first, reason.lastIndexOf('"')).replace("\\t", " "), 0);
  }
}
