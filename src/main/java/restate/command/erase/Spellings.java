package restate.command.erase;

import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import restate.ledger.Ledger;
import restate.model.ErasedValues;

/** The values of an {@link ErasureRequest}, in every form that their column may have them. */
final class Spellings {
  private final String column;

  /** Every value in order, and then every value's mask, if the column has masks. */
  private final List<String> spelled;

  private final List<Long> positions;

  Spellings(String column, List<String> spelled, List<Long> positions) {
    this.column = column;
    this.spelled = spelled;
    this.positions = positions;
  }

  String column() {
    return column;
  }

  /** Returns the number of values, each counted once. */
  int size() {
    return positions.size();
  }

  /**
   * A ledger has one salt, so that a load hashes each value once, however many requests there were.
   */
  ErasedValues hashed(Ledger ledger) {
    String salt =
        ledger.erasures().values().stream()
            .map(ErasedValues::salt)
            .findFirst()
            .orElseGet(() -> UUID.randomUUID().toString());
    return ErasedValues.of(column, salt, spelled).withMasks(spelled.size() > size());
  }

  /** Returns the positions of the values that pass the test in none of their forms. */
  List<Long> positionsOfNone(Predicate<String> test) {
    return IntStream.range(0, size())
        .filter(
            at ->
                IntStream.iterate(at, one -> one < spelled.size(), one -> one + size())
                    .mapToObj(spelled::get)
                    .noneMatch(test))
        .mapToObj(positions::get)
        .toList();
  }
}
