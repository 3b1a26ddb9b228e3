package restate.command.init;

import static java.util.stream.Collectors.toCollection;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import restate.format.TimeWords;
import restate.format.record.FieldNames;
import restate.model.ChangeFields;
import restate.rows.timeparts.TimedRecord;

/**
 * A sample of the inserts, updates and deletes that a tool such as Debezium or AWS DMS captured.
 *
 * @param operation the path of the field that says which of these a record is
 * @param delete how that field spells a delete
 * @param records the scalars of each record, by their paths
 */
record ChangeRecords(
    List<String> operation, String delete, List<Map<List<String>, Object>> records) {
  private static final Pattern OPERATION =
      Pattern.compile(
          "(?i)[icurtd]|(?:bootstrap-|update-)?(?:insert|delete)|create|read|replace|modify|remove|upsert|truncate|update(?:_p(?:re|ost)image)?");

  private static final Pattern INSERT = Pattern.compile("(?i)[icr]|.*insert|create|read");

  /** These hold a row as it was or is, whose own times are not those of the change. */
  private static final Pattern ROW_IMAGE =
      Pattern.compile("before|after|data|old|fulldocument.*|(?:new|old)image");

  private static final Pattern CHANGE_WORD =
      Pattern.compile("commit|dms|cdc|transact.*|source|op|change|wall|cluster|approximate");
  private static final Pattern UPDATE_WORD = Pattern.compile("updated?|modified");
  private static final int TIER = 200;

  /** Returns empty unless some field names an operation in nearly every record. */
  static Optional<ChangeRecords> in(FeedSample sample) {
    List<Map<List<String>, Object>> records =
        sample.allKept().stream().map(TimedRecord::leaves).toList();
    for (List<String> path :
        records.stream().flatMap(record -> record.keySet().stream()).distinct().toList()) {
      // Ordinary events have the vague names too, so one value is not enough there.
      boolean named = ChangeFields.isOperation(last(path));
      if (ChangeFields.mayBeOperation(last(path)) && !isInRowImage(path)) {
        List<String> values =
            records.stream().flatMap(record -> text(record, path).stream()).toList();
        Set<String> kinds = values.stream().collect(toCollection(TreeSet::new));
        if (2 * values.size() >= records.size()
            && kinds.size() > (named ? 0 : 1)
            && kinds.stream().allMatch(OPERATION.asMatchPredicate())) {
          return Optional.of(new ChangeRecords(path, deleteAmong(kinds), records));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Puts the time of the change first, and the times that deletes lack last. If deletes have no
   * time at all, as is the default of DMS, only the file's name tells when they happened.
   */
  List<EventTime> candidates(EventTimeSurvey survey) {
    List<EventTime> ranked = new ArrayList<>();
    for (EventTime time : survey.candidates()) {
      ranked.add(
          time.withRank(time.rank() + TIER * (isInDeletes(time) ? tier(time.paths().get(0)) : -1)));
    }
    if (!deletes().isEmpty() && ranked.stream().noneMatch(this::isInDeletes)) {
      ranked.addAll(survey.named(EventTime.FILE));
    }
    ranked.sort(Comparator.comparing(EventTime::rank).reversed());
    return ranked;
  }

  /** Offers the keys that keep only the last state of each row, with the columns that they need. */
  void offerTo(ConfigurationDraft draft, ColumnDrafts columns, EventTime time) {
    List<String> key = new ArrayList<>();
    for (List<String> path : key(time)) {
      key.add(columns.offerColumn(draft, inEachImage(path)));
    }
    String column = columns.offerColumn(draft, List.of(operation));
    String test =
        (column.matches("op|[a-z]\\w*_\\w*") ? column : "`" + column + "`") + " = '" + delete + "'";
    draft.offer(
        "unique: {key: "
            + ConfigurationDraft.list(key.isEmpty() ? List.of("KEY") : key)
            + ", keep: last, by: "
            + ConfigurationDraft.inFlow(columns.eventColumn())
            + ", delete-when: "
            + ConfigurationDraft.inFlow(test)
            + "}",
        "these are change records; this keeps each key's last one within unique.within, in place of all");
  }

  /** The key is what deletes have of a row. If they have all of it, the key is a field named id. */
  private List<List<String>> key(EventTime time) {
    List<Map<List<String>, Object>> sources = deletes().isEmpty() ? records : deletes();
    List<List<String>> present =
        sources.get(0).keySet().stream()
            .filter(path -> sources.stream().allMatch(record -> record.containsKey(path)))
            .filter(path -> !path.equals(operation) && !time.paths().contains(path))
            .toList();
    List<List<String>> keyed =
        present.stream()
            .filter(path -> path.stream().anyMatch(name -> name.matches("documentKey|Keys")))
            .toList();
    List<List<String>> inImage = present.stream().filter(ChangeRecords::isInRowImage).toList();
    List<List<String>> ofRow =
        inImage.isEmpty()
            ? present.stream()
                .filter(path -> !String.join(".", path).matches("__.*|.*transact.*"))
                .toList()
            : inImage;
    List<List<String>> ids =
        ofRow.stream().filter(path -> lastWord(path).equals("id") && tellsRowsApart(path)).toList();
    List<List<String>> named =
        ids.stream().filter(path -> FieldNames.essence(last(path)).equals("id")).toList();
    if (!keyed.isEmpty() || !named.isEmpty()) {
      return keyed.isEmpty() ? named.subList(0, 1) : keyed;
    }
    int widest = records.stream().mapToInt(Map::size).max().orElseThrow();
    // A delete that has most of its row, and an id, has only left some field empty.
    boolean hasOnlyKeys =
        widest > sources.get(0).size() && (ids.isEmpty() || 2 * ofRow.size() <= widest);
    return !deletes().isEmpty() && hasOnlyKeys ? ofRow : ids.stream().limit(1).toList();
  }

  /**
   * An id that many inserts share is that of something else, such as the row's customer. A few may
   * share the key, since a deleted row can come back.
   */
  private boolean tellsRowsApart(List<String> id) {
    List<String> ofInsert = inEachImage(id).get(0);
    List<String> values =
        records.stream()
            .filter(record -> text(record, operation).filter(INSERT.asMatchPredicate()).isPresent())
            .distinct()
            .flatMap(record -> text(record, ofInsert).stream())
            .toList();
    int repeats = values.size() - Set.copyOf(values).size();
    return repeats <= Math.max(1, values.size() / 10);
  }

  /** An insert has its key only in the row after the change, and a delete in the row before it. */
  private static List<List<String>> inEachImage(List<String> path) {
    int image = Math.max(path.indexOf("before"), path.indexOf("after"));
    if (image < 0) {
      return List.of(path);
    }
    List<String> after = new ArrayList<>(path);
    List<String> before = new ArrayList<>(path);
    after.set(image, "after");
    before.set(image, "before");
    return List.of(after, before);
  }

  private List<Map<List<String>, Object>> deletes() {
    return records.stream()
        .filter(record -> text(record, operation).equals(Optional.of(delete)))
        .toList();
  }

  private boolean isInDeletes(EventTime time) {
    return deletes().stream()
        .allMatch(record -> time.paths().stream().anyMatch(record::containsKey));
  }

  private static int tier(List<String> path) {
    List<String> words = TimeWords.of(String.join(".", path));
    if (isInRowImage(path)) {
      return 0;
    }
    // Without a header, DMS puts the time of the commit right after the operation.
    if (path.equals(List.of("column_2"))
        || words.stream().anyMatch(CHANGE_WORD.asMatchPredicate())) {
      return 3;
    }
    if (words.contains("event") || TimeWords.subject(last(path)).isEmpty()) {
      return 2;
    }
    return words.stream().anyMatch(UPDATE_WORD.asMatchPredicate()) ? 1 : 0;
  }

  /** A sample may have no delete, which is then spelled as the other operations are. */
  private static String deleteAmong(Set<String> kinds) {
    String other = kinds.iterator().next();
    String word = other.length() == 1 ? "d" : kinds.contains("MODIFY") ? "remove" : "delete";
    return kinds.stream()
        .filter(ChangeFields::isDelete)
        .findFirst()
        .orElse(Character.isUpperCase(other.charAt(0)) ? word.toUpperCase(Locale.ROOT) : word);
  }

  private static boolean isInRowImage(List<String> path) {
    return path.subList(0, path.size() - 1).stream()
        .map(FieldNames::essence)
        .anyMatch(ROW_IMAGE.asMatchPredicate());
  }

  private static String last(List<String> words) {
    return words.isEmpty() ? "" : words.get(words.size() - 1);
  }

  private static String lastWord(List<String> path) {
    return last(TimeWords.of(last(path)));
  }

  private static Optional<String> text(Map<List<String>, Object> record, List<String> path) {
    return Optional.ofNullable(record.get(path)).map(TimedRecord::text);
  }
}
