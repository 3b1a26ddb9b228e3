package restate.extension.completeness.senders;

import java.util.Set;

/**
 * Reads a file's path word by word, without its dates and extensions. A word is a run of letters
 * and digits, or an IP address. This is written without regular expressions, which take too long
 * over 100,000 paths.
 */
final class PathCursor {
  private static final Set<String> EXTENSIONS =
      Set.of(
          "txt", "log", "json", "jsonl", "ndjson", "csv", "tsv", "avro", "parquet", "orc", "gz",
          "bz2", "xz", "zst", "lz4", "snappy", "zip", "tar", "tgz");

  /** The digits of a year, a day and a time to the second. */
  private static final int YEAR = 4;

  private static final int DAY = 8;
  private static final int SECOND = 14;

  private static final int OCTET = 3;

  private final Delivery.File file;
  private final String path;
  private final int period;
  private final int year;
  private final int limit;
  private int start;
  private int end;
  private boolean followsDate;

  /** Starts before the first word. The period is an index, and the year is that period's. */
  PathCursor(Delivery.File file, int period, int year) {
    this.file = file;
    this.path = file.path();
    this.period = period;
    this.year = year;
    int length = path.length();
    for (int dot = path.lastIndexOf('.');
        dot > 0 && EXTENSIONS.contains(path.substring(dot + 1, length));
        dot = path.lastIndexOf('.', dot - 1)) {
      length = dot;
    }
    this.limit = length;
  }

  int period() {
    return period;
  }

  long records() {
    return file.records();
  }

  /** Moves to the next word, and returns false if there is none. */
  boolean advance() {
    followsDate = false;
    while (true) {
      start = end;
      while (start < limit && !Character.isLetterOrDigit(path.charAt(start))) {
        start++;
      }
      end = dateEnd(start);
      if (end == start) {
        break;
      }
      end += path.startsWith("Z", end) ? 1 : 0;
      followsDate = true;
    }
    end = addressEnd(start);
    // A date may be joined to a word, as in web2024030510.
    while (end < limit
        && Character.isLetterOrDigit(path.charAt(end))
        && (end == start || isDigit(end - 1) || dateEnd(end) < end + DAY)) {
      end++;
    }
    return end > start;
  }

  String word() {
    return path.substring(start, end);
  }

  int wordHash() {
    int hash = 0;
    for (int at = start; at < end; at++) {
      hash = 31 * hash + path.charAt(at);
    }
    return hash;
  }

  boolean isAtLastWord() {
    return end == limit;
  }

  boolean isAt(String word) {
    return word.length() == end - start && path.startsWith(word, start);
  }

  /**
   * Returns the character before the word, or a slash if the word starts the path or follows a
   * date.
   */
  char separator() {
    return start == 0 || followsDate ? '/' : path.charAt(start - 1);
  }

  /** Returns the end of a date such as 2024030510 or 2024-03-05T10-04-11, if one starts here. */
  private int dateEnd(int from) {
    int at = digitsEnd(from);
    int digits = at - from;
    if (digits < YEAR || Math.abs(Integer.parseInt(path, from, from + YEAR, 10) - year) > 1) {
      return from;
    }
    if (digits > DAY) {
      return at;
    }
    while (digits < SECOND && at + 1 < limit && "-_:./T".indexOf(path.charAt(at)) >= 0) {
      int next = digitsEnd(at + 1);
      int more = next - at - 1;
      boolean beginsWord = next < limit && Character.isLowerCase(path.charAt(next));
      if (more == 0 || more % 2 != 0 || digits + more > SECOND || beginsWord) {
        break;
      }
      digits += more;
      at = next;
    }
    return digits > YEAR ? at : from;
  }

  /** Returns the end of an address such as 10.0.3.7 or 10-0-3-7, if one starts here. */
  private int addressEnd(int from) {
    int at = digitsEnd(from);
    if (at == from || at == limit || at - from > OCTET || ".-".indexOf(path.charAt(at)) < 0) {
      return from;
    }
    char separator = path.charAt(at);
    for (int more = 0; more < 3; more++) {
      int next = digitsEnd(at + 1);
      if (next == at + 1 || next - at - 1 > OCTET || path.charAt(at) != separator) {
        return from;
      }
      at = next;
    }
    return at < limit && Character.isLetter(path.charAt(at)) ? from : at;
  }

  private int digitsEnd(int from) {
    int at = from;
    while (at < limit && isDigit(at)) {
      at++;
    }
    return at;
  }

  private boolean isDigit(int at) {
    return path.charAt(at) >= '0' && path.charAt(at) <= '9';
  }
}
