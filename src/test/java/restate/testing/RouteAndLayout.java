package restate.testing;

import com.google.common.base.Splitter;
import java.util.Locale;
import java.util.stream.Stream;

/** A route with a layout that it serves. */
public enum RouteAndLayout {
  STAGED("route: staged"),
  DIRECT("route: direct"),
  FILES("layout: files"),
  ACID("layout: acid");

  private final String yaml;

  RouteAndLayout(String yaml) {
    this.yaml = yaml;
  }

  /** All, or those that {@code -Dways=staged,acid} names. */
  public static Stream<RouteAndLayout> tested() {
    String named = System.getProperty("ways", "");
    return named.isEmpty()
        ? Stream.of(values())
        : Splitter.on(',')
            .splitToStream(named.toUpperCase(Locale.ROOT))
            .map(RouteAndLayout::valueOf);
  }

  public String configuration() {
    return TestPipeline.COLUMNS + yaml + "\nsource: {archive: move}\n";
  }

  public boolean isAcid() {
    return this == ACID;
  }

  /** How the statement that puts the rows in starts. */
  public String statement() {
    return isAcid() ? "MERGE INTO" : this == STAGED ? "INSERT OVERWRITE" : "ALTER TABLE";
  }
}
