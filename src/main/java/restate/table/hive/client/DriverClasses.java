package restate.table.hive.client;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.hive.jdbc.HiveConnection;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the JDBC driver's classes, so that the launcher's class cache includes them. */
public final class DriverClasses {
  private static final Logger LOG = LoggerFactory.getLogger(DriverClasses.class);

  private DriverClasses() {}

  /** Loads the classes that a connection needs, without opening one. */
  public static void loadAll() {
    try {
      URL jar = HiveConnection.class.getProtectionDomain().getCodeSource().getLocation();
      URL rpc = TCLIService.class.getProtectionDomain().getCodeSource().getLocation();
      URL thrift = TException.class.getProtectionDomain().getCodeSource().getLocation();
      for (URL source : List.of(jar, rpc, thrift)) {
        try (ZipFile classes = new ZipFile(new File(source.toURI()))) {
          classes.stream().map(ZipEntry::getName).forEach(DriverClasses::load);
        }
      }
    } catch (IOException | URISyntaxException e) {
      LOG.debug("The driver's classes load when they are needed", e);
    }
  }

  private static void load(String entry) {
    try {
      if (entry.endsWith(".class")) {
        String name = entry.substring(0, entry.lastIndexOf('.')).replace('/', '.');
        Class.forName(name, false, DriverClasses.class.getClassLoader());
      }
    } catch (ClassNotFoundException | LinkageError e) {
      LOG.trace("{} needs a library that is left out", entry, e);
    }
  }
}
