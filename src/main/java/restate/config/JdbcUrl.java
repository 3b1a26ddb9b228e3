package restate.config;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.base.Verify;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.error.Secrets;

/** A HiveServer2 URL. It may hold secrets, so {@link #toString} gives only the server. */
public record JdbcUrl(String text) {
  private static final Pattern SHAPE =
      Pattern.compile("jdbc:hive2://([^/;?#@\\s]+)(/[^;?#]*)?([^?#]*)(.*)");

  public JdbcUrl {
    Secrets.registerUrl(text);
    // Without a host, the driver would start a server inside this process.
    if (!SHAPE.matcher(text).matches()) {
      throw new IllegalArgumentException("write jdbc:hive2://host:port/, with a host");
    } else if (text.matches("[^?#]*;serviceDiscoveryMode=(?i)zooKeeperHA\\b.*")) {
      throw new IllegalArgumentException(
          "restate cannot find a server through zooKeeperHA. Use serviceDiscoveryMode=zooKeeper, or name the active server or its load balancer");
    }
  }

  /** Returns the hosts and ports. */
  public String server() {
    return parts().group(1);
  }

  /** Returns the value of a {@code ;name=value} parameter. */
  public Optional<String> parameter(String name) {
    return parameters()
        .filter(parameter -> parameter.startsWith(name + "="))
        .map(parameter -> parameter.substring(name.length() + 1))
        .findFirst();
  }

  /** Returns this URL with the parameter set, replacing any parameter of the same name. */
  public JdbcUrl with(String name, String value) {
    Matcher parts = parts();
    String kept =
        parameters().filter(p -> !p.startsWith(name + "=")).map(p -> ";" + p).collect(joining());
    String database = Objects.requireNonNullElse(parts.group(2), "/");
    return new JdbcUrl(
        "jdbc:hive2://" + server() + database + kept + ";" + name + "=" + value + parts.group(4));
  }

  private Stream<String> parameters() {
    return Splitter.on(';').omitEmptyStrings().splitToStream(parts().group(3));
  }

  private Matcher parts() {
    Matcher parts = SHAPE.matcher(text);
    Verify.verify(parts.matches());
    return parts;
  }

  @Override
  public String toString() {
    return server();
  }
}
