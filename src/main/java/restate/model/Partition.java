package restate.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Comparators;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A partition of a table. Its values are plain text, because a table that was filled by hand may
 * have any.
 *
 * @param values those of the keys other than the process time
 * @param period the process time, or empty if that is not a key
 */
public record Partition(List<String> values, String period) implements Comparable<Partition> {
  private static final Comparator<Partition> ORDER =
      Comparator.comparing(
              Partition::values, Comparators.lexicographical(Comparator.<String>naturalOrder()))
          .thenComparing(Partition::period);
  private static final Pattern ESCAPE = Pattern.compile("%([0-9A-F]{2})");

  /** The characters that Hive, Spark and Trino escape in a folder's name. */
  private static final Pattern ESCAPED = Pattern.compile("[\\p{Cntrl}\"#%'*/:=?\\\\{\\[\\]^]");

  public Partition {
    values = List.copyOf(values);
  }

  /** Parses a line of SHOW PARTITIONS, such as {@code dt=2017-01-11/hr=23}. */
  public static Partition parse(String name) {
    List<String> values = new ArrayList<>();
    String period = "";
    for (String pair : Splitter.on('/').split(name)) {
      String value = unescape(pair.substring(pair.indexOf('=') + 1));
      if (pair.startsWith(PartitionKeys.PROCESS_TIME + "=")) {
        period = value;
      } else {
        values.add(value);
      }
    }
    return new Partition(values, period);
  }

  /** Returns the name of the folder for one value of a key. */
  public static String folderName(String key, String value) {
    HexFormat hex = HexFormat.of().withUpperCase();
    return key
        + "="
        + ESCAPED.matcher(value).replaceAll(c -> "%" + hex.toHexDigits((byte) c.group().charAt(0)));
  }

  /** Decodes a key or a value that Hive has escaped for use in a folder name. */
  public static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    Character.toString(Integer.parseInt(escape.group(1), 16))));
  }

  /**
   * Returns what a path may stand for. Iceberg escapes it as a URL's query, with a plus for a
   * space, and Hive leaves a plus as it is.
   */
  public static Stream<String> readings(String path) {
    try {
      return Stream.of(
          URLDecoder.decode(path.replace("+", "%2B"), UTF_8), URLDecoder.decode(path, UTF_8));
    } catch (IllegalArgumentException notEscaped) {
      return Stream.of(path);
    }
  }

  @Override
  public int compareTo(Partition other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return String.join("/", values) + (period.isEmpty() ? "" : "/" + period);
  }
}
