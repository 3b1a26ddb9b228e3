package restate.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Range;
import com.google.common.hash.Hashing;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Values of one column that have been erased. Only a salted hash of each is kept, so a value can be
 * recognized, but not listed. The ledger stores this record.
 *
 * @param lengths the lengths of the values, with which they can be found inside a longer text
 */
public record ErasedValues(
    String column, String salt, Set<String> hashes, SortedSet<Integer> lengths) {
  /** The hexadecimal digits that are kept of a SHA-256. */
  public static final int HASH_DIGITS = 32;

  /** A shorter value turns up by chance in numbers, times and ids. */
  public static final int DISTINCTIVE_LENGTH = 6;

  private static final CharMatcher JOINER = CharMatcher.anyOf("-_.@+");

  public static ErasedValues of(String column, String salt, Collection<String> values) {
    return new ErasedValues(
        column,
        salt,
        values.stream().map(value -> hash(salt, value)).collect(toCollection(TreeSet::new)),
        values.stream().map(String::length).collect(toCollection(TreeSet::new)));
  }

  /** Merges those of the same column and salt, so that a value is hashed once for them all. */
  public static List<ErasedValues> merged(Stream<ErasedValues> requests) {
    Map<List<String>, ErasedValues> merged = new LinkedHashMap<>();
    requests.forEach(
        request -> {
          ErasedValues all =
              merged.computeIfAbsent(
                  List.of(request.column, request.salt),
                  key ->
                      new ErasedValues(
                          request.column, request.salt, new HashSet<>(), new TreeSet<>()));
          all.hashes.addAll(request.hashes);
          all.lengths.addAll(request.lengths);
        });
    return List.copyOf(merged.values());
  }

  public boolean contains(String value) {
    return lengths.contains(value.length()) && hashes.contains(hash(salt, value));
  }

  /**
   * Returns true if the text has a value of at least this length that is not part of a longer word.
   * So {@code user-1} is in {@code id=user-1&}, but not in {@code user-12} or {@code user-1-b}.
   */
  public boolean occursIn(String text, int shortest) {
    return find(text, 0, shortest) != null;
  }

  /** Returns true if any run of these bytes is a distinctive value, whatever surrounds it. */
  public boolean occursIn(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return occursIn(text, 0)
        || lengths.tailSet(DISTINCTIVE_LENGTH).stream()
            .anyMatch(
                length ->
                    IntStream.rangeClosed(0, text.length() - length)
                        .anyMatch(at -> contains(text.substring(at, at + length))));
  }

  /** Replaces each value that {@link #occursIn} the text. */
  public String redact(String text) {
    StringBuilder out = new StringBuilder();
    int done = 0;
    for (Range<Integer> found;
        (found = find(text, done, 0)) != null;
        done = found.upperEndpoint()) {
      out.append(text, done, found.lowerEndpoint()).append("***");
    }
    return out.append(text, done, text.length()).toString();
  }

  private @Nullable Range<Integer> find(String text, int from, int shortest) {
    for (int start = from; start < text.length(); start++) {
      if (isBoundary(text, start, true)) {
        for (int length : lengths.tailSet(shortest)) {
          int end = start + length;
          boolean distinctive = length >= DISTINCTIVE_LENGTH;
          if (end <= text.length()
              && isBoundary(text, end, distinctive)
              && isBoundary(text, start, distinctive)
              && contains(text.substring(start, end))) {
            return Range.closedOpen(start, end);
          }
        }
      }
    }
    return null;
  }

  /**
   * Where a delimiter is lost, two fields run together. For a distinctive value, it is therefore
   * enough that a digit meets a letter, or a small letter a capital.
   */
  private static boolean isBoundary(String text, int at, boolean distinctive) {
    if (!isInWord(text, at - 1) || !isInWord(text, at)) {
      return true;
    }
    char before = text.charAt(at - 1);
    char after = text.charAt(at);
    return distinctive
        && Character.isLetterOrDigit(before)
        && Character.isLetterOrDigit(after)
        && Character.getType(before) != Character.getType(after);
  }

  private static boolean isInWord(String text, int at) {
    return isLetterOrDigit(text, at)
        || (isLetterOrDigit(text, at - 1)
            && isLetterOrDigit(text, at + 1)
            && JOINER.matches(text.charAt(at)));
  }

  private static boolean isLetterOrDigit(String text, int at) {
    return at >= 0 && at < text.length() && Character.isLetterOrDigit(text.charAt(at));
  }

  private static String hash(String salt, String value) {
    return Hashing.sha256().hashString(salt + value, UTF_8).toString().substring(0, HASH_DIGITS);
  }
}
