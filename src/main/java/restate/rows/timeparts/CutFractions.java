package restate.rows.timeparts;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.rows.timeparts.DetachedPart.Verdict;

/** Finds the fraction of a second that a delimiter or a pattern has cut off the times in lines. */
public final class CutFractions {
  private static final Pattern SECONDS = Pattern.compile(".*:[0-9]{2}:[0-9]{2}");
  private static final Pattern FRACTION =
      Pattern.compile("(?s)[.,]((?:[0-9]{3}){1,3})(?![0-9.])(.*)");
  private static final Pattern LEVEL =
      Pattern.compile("(?s)\\W+(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)\\b.*");
  private static final Pattern HTTP_STATUS = Pattern.compile("20[0-6]|30[1-8]|4[0-2][0-9]|50[0-4]");
  private static final int SEVERAL = 3;

  private final Set<String> distinct = new HashSet<>();

  private final Map<Integer, FractionValues> byWidth = new HashMap<>();
  private int records;
  private int fractions;
  private int beforeLevels;
  private int beforeText;
  private int afterPoints;

  /** Counts a line, given its time up to the seconds and what follows that. */
  public void add(String time, String rest) {
    records++;
    Matcher tail = FRACTION.matcher(rest);
    if (tail.matches() && SECONDS.matcher(time).matches()) {
      fractions++;
      afterPoints += rest.startsWith(".") ? 1 : 0;
      distinct.add(tail.group(1));
      byWidth.computeIfAbsent(tail.group(1).length(), FractionValues::new).add(time, tail.group(1));
      beforeLevels += LEVEL.matcher(tail.group(2)).matches() ? 1 : 0;
      beforeText += tail.group(2).matches("(?s)[\\s|;:\\[\\]].*") ? 1 : 0;
    }
  }

  /** Returns true if the times have fractions that could not as well be fields of their own. */
  public boolean areFound() {
    boolean varied = distinct.size() >= SEVERAL && 2 * distinct.size() > Math.min(fractions, 100);
    boolean likeALog =
        (beforeLevels == fractions || (varied && beforeText == fractions))
            && !distinct.stream().allMatch(HTTP_STATUS.asMatchPredicate());
    return fractions > 0 && fractions >= 0.9 * records && (likeALog || afterPoints == fractions);
  }

  /** Returns what the digits after the times are, or empty if they are plainly a field. */
  Optional<Verdict> verdict() {
    if (areFound()) {
      return Optional.of(Verdict.BELONGS);
    }
    boolean mayBeFractions =
        byWidth.size() == 1
            && fractions >= 0.9 * records
            && 2 * distinct.size() > Math.min(fractions, 100)
            && !distinct.stream().allMatch(HTTP_STATUS.asMatchPredicate());
    return mayBeFractions ? byWidth.values().iterator().next().ofCutDigits() : Optional.empty();
  }

  boolean needsMoreRecords() {
    return fractions >= 0.9 * records
        && byWidth.values().stream().anyMatch(FractionValues::needsMoreRecords);
  }
}
