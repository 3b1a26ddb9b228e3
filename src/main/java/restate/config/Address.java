package restate.config;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A folder or file: an absolute local path, or a Hadoop URI.
 *
 * @param scheme {@code file} for a local path
 * @param authority empty for a local path, and for {@code hdfs:///path}
 */
public record Address(String scheme, String authority, String path) {
  private static final Pattern URI_SHAPE =
      Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*):(?://([^/]*)|(?=/))(.*)");

  /** Parses a URI or a local path. A relative path is resolved against the base. */
  public static Address parse(String text, Path base) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("give a path or a URI");
    }
    Matcher uri = URI_SHAPE.matcher(text);
    if (!uri.matches()) {
      return new Address("file", "", base.resolve(text).normalize().toString());
    }
    String authority = Objects.requireNonNullElse(uri.group(2), "");
    if (authority.matches(".*:.*@.*")) {
      throw new IllegalArgumentException(
          "credentials belong in Hadoop's configuration, not in a URI");
    }
    String scheme = uri.group(1).toLowerCase(Locale.ROOT);
    if (scheme.equals("file") && !authority.isEmpty()) {
      throw new IllegalArgumentException("a file URI has three slashes: file:///path");
    }
    return new Address(scheme, authority, Path.of("/", uri.group(3)).normalize().toString());
  }

  /** Parses a URI that Hadoop or Hive has written, which is therefore absolute. */
  public static Address ofUri(String uri) {
    return parse(uri, Path.of("/"));
  }

  public boolean isLocal() {
    return scheme.equals("file");
  }

  /** Returns the address with its scheme, also for a local path. */
  public String uri() {
    return scheme + "://" + authority + path;
  }

  public Address parent() {
    return new Address(scheme, authority, Path.of(path, "..").normalize().toString());
  }

  public Address child(String name) {
    return new Address(scheme, authority, Path.of(path, name).toString());
  }

  /** Returns the path relative to the folder, if it is inside. The folder itself gives "". */
  public Optional<String> below(Address folder) {
    boolean inside =
        scheme.equals(folder.scheme)
            && authority.equals(folder.authority)
            && Path.of(path).startsWith(folder.path);
    return inside
        ? Optional.of(Path.of(folder.path).relativize(Path.of(path)).toString())
        : Optional.empty();
  }

  @Override
  public String toString() {
    return isLocal() ? path : uri();
  }
}
