package restate.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import restate.model.ErasedValues;
import restate.storage.FencedDeleter;

/**
 * Takes erased values out of the ledger's free text: the reasons that people gave, and those of
 * refusals, which quote records. This is the only change that an entry ever undergoes.
 */
record LedgerRedaction(LedgerFiles store) {
  private static final String REASON = "reason";
  private static final String WITHHELD =
      "Its reason quoted a record that has been erased. To see what is still wrong: restate load";

  /** The fields with a file's name or a rule of {@code source.drop}, on which replays depend. */
  private static final List<String> KEPT_FIELDS = List.of("name", "values", "matches");

  private static final Pattern LITERAL = Pattern.compile("'[^']*'|\"[^\"]*\"");

  void perform(List<ErasedValues> erased, Runnable lockCheck) {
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
    }
    store.deleteLeftovers(new FencedDeleter(lockCheck));
  }

  boolean mustKeep(List<ErasedValues> erased) {
    return LongStream.rangeClosed(1, store.length())
        .mapToObj(store::json)
        .flatMap(LedgerRedaction::keptTexts)
        .anyMatch(text -> erased.stream().anyMatch(values -> values.occursInName(text)));
  }

  /**
   * The name of a column is no one's value, and neither is a word of SQL or of a rollup's
   * definition.
   */
  private static Stream<String> keptTexts(ObjectNode entry) {
    List<String> texts = new ArrayList<>();
    for (String field : KEPT_FIELDS) {
      entry.findParents(field).stream()
          .filter(owner -> !owner.has("type"))
          .forEach(owner -> texts.add(owner.get(field).toString()));
    }
    for (String definition :
        Iterables.concat(entry.findValuesAsText("definition"), entry.findValuesAsText("sql"))) {
      LITERAL.matcher(definition).results().forEach(literal -> texts.add(literal.group()));
    }
    return texts.stream();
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
