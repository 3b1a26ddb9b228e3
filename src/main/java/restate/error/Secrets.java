package restate.error;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import java.net.URLEncoder;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;

/** Takes passwords and tokens out of text that is about to be shown or stored. */
public final class Secrets {
  private static final String MASK = "***";

  /** Masking every occurrence of a shorter value would garble paths and counts. */
  private static final int SHORTEST_MASKED_ANYWHERE = 6;

  private static final String KEY =
      "(?i)((?:[\\w.]*(?:password|secret|token)|\\bjwt|http\\.(?:header|cookie)\\.[\\w.-]+)=)";
  private static final Pattern IN_URL = Pattern.compile(KEY + "([^;]+)");
  private static final Pattern IN_TEXT = Pattern.compile("(?<=[;?#&])" + KEY + "[^;\\s]+");
  private static final Pattern USER_INFO = Pattern.compile("(://[^/\\s:@;]*:)[^/\\s@;]+@");

  private static final Pattern JAAS =
      Pattern.compile("(?i)(?:password|secret)\\s*=\\s*[\"']?([^\"'\\s;]+)");

  /** The longest come first, so that masking one secret cannot leave part of another showing. */
  private static final Set<String> KNOWN =
      new ConcurrentSkipListSet<>(
          Comparator.comparing(String::length).reversed().thenComparing(Comparator.naturalOrder()));

  /** Values too short to be masked anywhere, which are masked as whole words in quotations. */
  private static final Set<String> SHORT = ConcurrentHashMap.newKeySet();

  /** A process that stays is issued new tokens and keys without end. */
  private static final Set<String> TEMPORARY =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder().maximumSize(1000).<String, Boolean>build().asMap());

  private Secrets() {}

  /** Masks this value from now on. */
  public static void register(String secret) {
    if (secret.length() >= SHORTEST_MASKED_ANYWHERE) {
      KNOWN.add(secret);
    }
  }

  /** Masks a value that a server may repeat: also if it is short, or encoded for a form. */
  public static void registerSent(String secret) {
    register(secret);
    register(URLEncoder.encode(secret, UTF_8));
    if (!secret.isBlank() && secret.length() < SHORTEST_MASKED_ANYWHERE) {
      SHORT.add(secret);
    }
  }

  /** Masks a token or a key that a server has issued, until a great many others have followed. */
  public static void registerTemporary(String secret) {
    if (secret.length() < SHORTEST_MASKED_ANYWHERE) {
      registerSent(secret);
    } else {
      TEMPORARY.add(secret);
    }
  }

  /** Masks a setting's value from now on, if its key suggests a secret. */
  public static void registerSetting(String key, String value) {
    if (key.matches("(?i).*(password|secret|token|credential|\\.key|\\.sas\\.).*")) {
      register(value);
    }
    JAAS.matcher(value).results().forEach(match -> register(match.group(1)));
  }

  /** Masks the secrets in this JDBC URL from now on, and returns whether it has any. */
  public static boolean registerUrl(String url) {
    List<String> found = IN_URL.matcher(url).results().map(match -> match.group(2)).toList();
    found.forEach(Secrets::register);
    return !found.isEmpty();
  }

  /** Redacts the words of a library or a server, in which short secrets are masked too. */
  public static String redactQuotation(String text) {
    String masked = redact(text);
    for (String secret : SHORT) {
      masked =
          masked.replaceAll("(?<!\\p{Alnum})" + Pattern.quote(secret) + "(?!\\p{Alnum})", MASK);
    }
    return masked;
  }

  public static String redact(String text) {
    String masked = text;
    for (String secret : Iterables.concat(TEMPORARY, KNOWN)) {
      masked = masked.replace(secret, MASK);
    }
    masked = IN_TEXT.matcher(masked).replaceAll("$1" + MASK);
    return USER_INFO.matcher(masked).replaceAll("$1" + MASK + "@");
  }
}
