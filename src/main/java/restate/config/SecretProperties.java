package restate.config;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.error.Secrets;

/** Recognizes the catalog properties that must not be printed, or written into a file. */
public final class SecretProperties {
  private static final Pattern KEY =
      Pattern.compile(
          "(?i).*(password|pwd|passphrase|secret|credential|\\.sas).*"
              + "|.*(token|key([._-]?id)?|authorization|cookie)");
  private static final Pattern URI_PARAMETER = Pattern.compile("[?&;]([^=?&;]+)=([^&;]+)");

  private SecretProperties() {}

  /**
   * Returns true if the key suggests a secret or is any header's, or the value is a URI with one.
   */
  public static boolean isSecret(String key, String value) {
    return isNamedSecret(key, value)
        || key.matches("(?i)header\\..*")
        || value.matches("(?s).*//[^/]*:[^/]*@.*")
        || URI_PARAMETER
            .matcher(value)
            .results()
            .anyMatch(parameter -> isNamedSecret(parameter.group(1), parameter.group(2)));
  }

  /** Masks the value of a property that a server has sent, if it is a token or a key. */
  public static void maskIssued(String key, @Nullable String value) {
    if (value != null && isNamedSecret(key, value)) {
      Secrets.registerTemporary(value);
    }
  }

  /**
   * Also masks the secret half of {@code id:secret} or {@code Bearer token}, and those in a URI.
   */
  static void maskConfigured(String key, String value) {
    if (isNamedSecret(key, value)) {
      Secrets.registerSent(value);
      if (key.matches("(?i)credential|header\\.authorization")) {
        Secrets.registerSent(value.replaceFirst("[^: ]*[: ]", ""));
      }
    } else if (key.endsWith("uri")) {
      URI_PARAMETER
          .matcher(value)
          .results()
          .forEach(parameter -> maskConfigured(parameter.group(1), parameter.group(2)));
    }
  }

  private static boolean isNamedSecret(String key, String value) {
    return KEY.matcher(key).matches() && !value.matches("true|false");
  }
}
