package restate.extension.completeness.forecast;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Values with weights, for their quantiles. */
final class WeightedValues {
  private final List<Item> items = new ArrayList<>();
  private double total;

  private record Item(double value, double weight) {}

  void add(double value, double weight) {
    if (weight > 0) {
      items.add(new Item(value, weight));
      total += weight;
    }
  }

  int size() {
    return items.size();
  }

  /**
   * Returns the least value that has this share of the weight at or below it, or 0 if there is
   * none.
   */
  double quantile(double share) {
    items.sort(Comparator.comparingDouble(Item::value));
    double below = 0;
    double value = 0;
    for (int at = 0; at < items.size() && below < share * total; at++) {
      below += items.get(at).weight();
      value = items.get(at).value();
    }
    return value;
  }
}
