package restate.extension.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.net.URLDecoder;
import java.net.URLEncoder;

/** Converts file paths to and from the relative URIs that a Delta log stores. */
final class LogPaths {
  private LogPaths() {}

  static String encode(String path) {
    return Splitter.on('/')
        .splitToStream(path)
        .map(part -> URLEncoder.encode(part, UTF_8).replace("+", "%20").replace("%3D", "="))
        .collect(joining("/"));
  }

  static String decode(String path) {
    return URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
  }
}
