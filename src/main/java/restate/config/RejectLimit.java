package restate.config;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many bad rows a period may have: a count, or a percentage of its records. */
public record RejectLimit(BigDecimal amount, boolean isShare) {
  static final RejectLimit NONE_ALLOWED = parse("0");

  static RejectLimit parse(String text) {
    Matcher share = Pattern.compile("([0-9]{0,3}\\.?[0-9]{1,12}) ?%").matcher(text);
    if (share.matches() && Double.parseDouble(share.group(1)) <= 100) {
      return new RejectLimit(new BigDecimal(share.group(1)), true);
    }
    if (!text.matches("[0-9]{1,18}")) {
      throw new IllegalArgumentException("use a whole number, or a share such as 0.1%");
    }
    return new RejectLimit(new BigDecimal(text), false);
  }

  /** Returns the number of rejects allowed among this many records, good and bad together. */
  public long allowed(long records) {
    return isShare
        ? amount.multiply(BigDecimal.valueOf(records)).movePointLeft(2).longValue()
        : amount.longValue();
  }

  @Override
  public String toString() {
    return amount.toPlainString() + (isShare ? "%" : "");
  }
}
