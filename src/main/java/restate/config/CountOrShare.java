package restate.config;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A limit that is a count, or a percentage of some total. */
public record CountOrShare(BigDecimal amount, boolean isShare) {
  static final ValueType<CountOrShare> TYPE =
      ValueType.of("a count, or a share such as `0.1%`", CountOrShare::parse);

  static CountOrShare parse(String text) {
    Matcher share = Pattern.compile("([0-9]{0,3}\\.?[0-9]{1,12}) ?%").matcher(text);
    if (share.matches() && Double.parseDouble(share.group(1)) <= 100) {
      return new CountOrShare(new BigDecimal(share.group(1)), true);
    }
    if (!text.matches("[0-9]{1,18}")) {
      throw new IllegalArgumentException("use a whole number, or a share such as 0.1%");
    }
    return new CountOrShare(new BigDecimal(text), false);
  }

  /** Returns the limit for this total, rounded up. */
  public long required(long total) {
    return of(total).setScale(0, RoundingMode.CEILING).longValue();
  }

  /** Returns the limit for this total, rounded down. */
  public long allowed(long total) {
    return of(total).longValue();
  }

  private BigDecimal of(long total) {
    return isShare ? amount.multiply(BigDecimal.valueOf(total)).movePointLeft(2) : amount;
  }

  @Override
  public String toString() {
    return amount.toPlainString() + (isShare ? "%" : "");
  }
}
