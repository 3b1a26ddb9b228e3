package restate.rows.convert;

import com.google.common.base.Suppliers;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.record.BadFileException;
import restate.model.Dialect;

/**
 * Detects for one file whether the mark in a number such as 1,234 is the decimal mark, when such a
 * number first needs it. A few odd numbers must not make all the others a thousand times smaller.
 */
final class DecimalMarkDetector {
  /** If this many leading records have points and no commas, the file is not read a second time. */
  private static final int HEAD_RECORDS = 200;

  /** Reading stops once one mark leads the other by this many numbers. */
  private static final int DECISIVE = 1_000;

  private final ValueSampler sampler;
  private final Optional<Dialect> recorded;
  private final Supplier<Counts> head = Suppliers.memoize(() -> count(HEAD_RECORDS));
  private volatile @Nullable Counts deciding;

  /** Counts the unambiguous numbers by their mark, and the numbers that have two readings. */
  private static final class Counts {
    long points;
    long commas;
    long ambiguous;

    boolean hasOnlyPoints() {
      return points > 0 && commas == 0;
    }

    Optional<Character> mark() {
      long most = Math.max(points, commas);
      long fewest = Math.min(points, commas);
      return most >= 10 * fewest && ValueSampler.isEnough(most, ambiguous)
          ? Optional.of(points > commas ? '.' : ',')
          : Optional.empty();
    }
  }

  DecimalMarkDetector(ValueSampler sampler) {
    this.sampler = sampler;
    InputFile file = sampler.file();
    this.recorded =
        file.hints().recorded().or(() -> file.settled().filter(one -> one.decimalMark() != null));
  }

  /**
   * Returns the decimal mark, or empty if the file gives no reason to depart from the usual point.
   * Refuses the file if it has decimal commas that are not conclusive. The example is the number to
   * show in that message.
   */
  Optional<Character> mark(String example) {
    if (recorded.isPresent()) {
      return recorded.map(Dialect::decimalMark);
    }
    if (deciding == null) {
      deciding = head.get().hasOnlyPoints() ? head.get() : count(Long.MAX_VALUE);
    }
    if (deciding.mark().isEmpty() && deciding.commas > 0) {
      throw new BadFileException(
          Wording.quoted(example)
              + " could have a decimal mark or a thousands separator, and "
              + (deciding.points > 0
                  ? "the file has decimals with a point and with a comma"
                  : "too few numbers settle it: "
                      + Wording.number(deciding.commas)
                      + " of "
                      + Wording.number(deciding.commas + deciding.ambiguous))
              + ". Thousands separators are not read. If it is the decimal mark, set source.decimal-mark");
    }
    return deciding.mark();
  }

  /**
   * Does the same without reading the file, so any thread may call it. It throws if that is needed.
   */
  Optional<Character> knownMark(String example) {
    if (recorded.isEmpty() && deciding == null) {
      throw new BadFileException("the mark in " + example + " is not known yet");
    }
    return mark(example);
  }

  /** Returns true if it has been decided that 1.234 is a fraction. Any thread may call this. */
  boolean hasSettledOnPoint() {
    return (recorded.isPresent() || deciding != null) && !Objects.equals(found(), ',');
  }

  /** Returns the mark, or null if no number has needed it or the file shows none. */
  @Nullable Character found() {
    return recorded
        .map(Dialect::decimalMark)
        .or(() -> Optional.ofNullable(deciding).flatMap(Counts::mark))
        .orElse(null);
  }

  private Counts count(long records) {
    Counts counts = new Counts();
    sampler.visit(
        records,
        column -> column.type().isNumber(),
        (column, text) -> {
          Optional<Character> shown = NumberParser.markShownBy(text);
          if (shown.isEmpty()) {
            counts.ambiguous += !sampler.isLegacy() && NumberParser.isAmbiguous(text) ? 1 : 0;
            return true;
          }
          counts.points += shown.get() == '.' ? 1 : 0;
          counts.commas += shown.get() == ',' ? 1 : 0;
          return !sampler.isLegacy()
              && (Math.abs(counts.points - counts.commas) < DECISIVE || counts.mark().isEmpty());
        });
    return counts;
  }
}
