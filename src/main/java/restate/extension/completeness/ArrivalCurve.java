package restate.extension.completeness;

import com.google.common.primitives.Doubles;
import java.util.List;
import restate.extension.completeness.forecast.Nowcast;

/**
 * The share of an hour's rows that has arrived by each lag. The first lags come from a ladder that
 * resists outages. Any later ones come from the plain ladder, which costs far less for each.
 */
record ArrivalCurve(ChainLadder ladder, List<Double> firstLags) {
  static ArrivalCurve of(Triangle triangle, ChainLadder ladder) {
    return new ArrivalCurve(ladder, Doubles.asList(Nowcast.arrivalCurve(triangle.grid())));
  }

  double share(long lag) {
    long column = lag - ladder.firstLag();
    return column < 0
        ? 0
        : column >= firstLags.size()
            ? ladder.share(lag)
            : firstLags.get((int) column) * ladder.share(ladder.firstLag() + firstLags.size() - 1L);
  }
}
