package restate.extension.completeness;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;

/** The overall scores of several backtests, each weighted by the hours that it scored. */
record PooledScore(List<JsonNode> scores) {
  int hours() {
    return scores.stream().mapToInt(score -> score.get("hours").asInt()).sum();
  }

  /** Returns the mean of the figure at this JSON pointer. */
  double mean(String figure) {
    return scores.stream()
            .mapToDouble(score -> score.get("hours").asInt() * score.at(figure).asDouble())
            .sum()
        / hours();
  }

  @Override
  public String toString() {
    return hours() + " scored, " + figures("") + "; chain ladder: " + figures("/chain_ladder");
  }

  private String figures(String method) {
    return String.format(
        Locale.ROOT,
        "error %.1f%%, range held %.0f%%, range score %.2f",
        100 * mean(method + "/error"),
        100 * mean(method + "/range_held"),
        mean(method + "/range_score"));
  }
}
