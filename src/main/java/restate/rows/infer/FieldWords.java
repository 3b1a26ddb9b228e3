package restate.rows.infer;

import com.google.common.base.Splitter;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import restate.format.TimeWords;

/** What the words in a field's name say about its being the time at which an event happened. */
public final class FieldWords {

  private static final Set<String> OTHER_SUBJECT =
      words("user actor account customer profile traits repo org session device");
  private static final int PLAIN_TIME = 80;
  private static final int UNKNOWN = 40;

  /** The first row that has one of a name's words gives its rank. */
  private static final List<Map.Entry<Set<String>, Integer>> RANKS =
      List.of(
          Map.entry(
              words(
                  "birth born dob expiry expires expire expiration due signup registered first last next"),
              0),
          Map.entry(
              words(
                  "sent send received receive receipt ingest ingested ingestion load loaded process processed processing collect collected collector"
                      + " insert inserted upload uploaded arrival arrived server etl export exported publish published delivered kafka observed batch"),
              10),
          Map.entry(
              words(
                  "end ended stop stopped finish finished dropoff updated update modified closed completed"),
              25),
          Map.entry(words("original client device dvce"), 45),
          Map.entry(words("event occurred occurrence happened derived"), 100),
          Map.entry(words("start started begin began pickup request"), 70),
          Map.entry(words("created creation create"), 60));

  private FieldWords() {}

  /** Returns true if two fields are about the same event, by the same clock. */
  public static boolean areAlike(String one, String other) {
    return TimeWords.subject(one).equals(TimeWords.subject(other)) && clock(one) == clock(other);
  }

  /** Returns true if the name suggests that a number in the field is a time. */
  public static boolean suggestsTime(String name) {
    List<String> words = TimeWords.of(name);
    return !words.isEmpty()
        && !words.get(words.size() - 1).equals("id")
        && (words.stream()
                .anyMatch(
                    word ->
                        TimeWords.isTime(word) || word.endsWith("time") || word.endsWith("stamp"))
            || (words.size() == 1 && rank(List.of(name)) != UNKNOWN));
  }

  /** Returns false if a number that fits the time format is more likely no time. */
  public static boolean mayHaveTimes(String name, String format) {
    return !format.startsWith("epoch") || suggestsTime(name);
  }

  /** Ranks a path from 100 down. When an event happened outranks when it was sent or received. */
  public static int rank(List<String> path) {
    List<String> words =
        TimeWords.subject(path.get(path.size() - 1)).stream()
            .map(word -> word.replaceFirst("(?<=..)(timestamp|time|date)$", ""))
            .toList();
    int rank =
        words.isEmpty()
            ? PLAIN_TIME
            : RANKS.stream()
                .filter(row -> !Collections.disjoint(row.getKey(), words))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(UNKNOWN);
    for (String parent : path.subList(0, path.size() - 1)) {
      // In a change event, the source has the time of the change, and the top that of its capture.
      rank -=
          parent.equals("source")
              ? -1
              : Collections.disjoint(OTHER_SUBJECT, TimeWords.of(parent)) ? 8 : 45;
    }
    return rank == 0 ? 0 : rank + 3 * clock(String.join(".", path));
  }

  /** Returns 1 for a name that says UTC, -1 for one that says local, and otherwise 0. */
  private static int clock(String name) {
    return TimeWords.saysUtc(name) ? 1 : TimeWords.saysLocal(name) ? -1 : 0;
  }

  private static Set<String> words(String text) {
    return Set.copyOf(Splitter.on(' ').splitToList(text));
  }
}
