package restate.localhive;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;

/** Merges the packaged settings with the user's {@code settings.properties}. */
final class ServerSettings {
  private ServerSettings() {}

  /**
   * Loads the settings, and writes them to {@code conf/hive-site.xml} on the class path. Parts of
   * Hive build their own configuration from that file, and never see the one that the server is
   * given.
   */
  static HiveConf load(Path home, int port) throws IOException {
    Properties settings = new Properties();
    try (InputStream packaged = ServerSettings.class.getResourceAsStream("/server.properties")) {
      settings.load(packaged);
    }
    Path own = home.resolve("settings.properties");
    if (Files.exists(own)) {
      try (Reader reader = Files.newBufferedReader(own)) {
        settings.load(reader);
      }
    }
    Configuration site = new Configuration(false);
    for (String key : settings.stringPropertyNames()) {
      String value = settings.getProperty(key);
      site.set(key, value.replace("{home}", home.toString()).replace("{port}", "" + port));
    }
    for (String name : List.of("hive-site.xml", "core-site.xml")) {
      try (OutputStream out = Files.newOutputStream(home.resolve("conf").resolve(name))) {
        site.writeXml(out);
      }
    }
    return new HiveConf();
  }
}
