package restate.config;

import java.util.regex.Pattern;

/** Recognizes the catalog properties that must not be printed, or written into a file. */
public final class SecretProperties {
  private static final Pattern KEY =
      Pattern.compile(
          "(?i)header\\..*|.*(password|secret|credential|\\.sas|passphrase).*|.*(token|key|key-id)");
  private static final Pattern IN_URI =
      Pattern.compile("(?is)//[^/]*:[^/]*@|[?;&][^=]*(password|pwd|secret|token|key)[^=]*=");

  private SecretProperties() {}

  /** Returns true if the key suggests a secret, or the value is a URI with one. */
  public static boolean isSecret(String key, String value) {
    return !value.matches("true|false")
        && (KEY.matcher(key).matches() || IN_URI.matcher(value).find());
  }
}
