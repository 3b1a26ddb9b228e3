package restate.table.iceberg.metastore;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import restate.error.ErrorCode;
import restate.error.Failure;

/**
 * Loads Hive 3.1's metastore client, and the classes that call it. Iceberg's {@code HiveCatalog}
 * does not link with the Hive 4 classes of the JDBC driver, which have the same names. All else is
 * shared, such as the rest of Iceberg, and Hadoop with its login.
 */
final class ClientClassLoader extends URLClassLoader {
  static final String OWN_PACKAGE = "restate.table.iceberg.metastore.client.";

  /** These are on the usual class path, and are defined here so that they see the older client. */
  private static final List<String> CALLERS = List.of(OWN_PACKAGE, "org.apache.iceberg.hive.");

  private static final Supplier<ClientClassLoader> INSTANCE =
      Suppliers.memoize(ClientClassLoader::open);

  private ClientClassLoader(URL[] jars) {
    super("metastore-client", jars, ClientClassLoader.class.getClassLoader());
  }

  static ClassLoader get() {
    return INSTANCE.get();
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      String file = name.replace('.', '/') + ".class";
      if (CALLERS.stream().anyMatch(name::startsWith)) {
        return defineAgain(name, file);
      }
      return findResource(file) == null ? getParent().loadClass(name) : findClass(name);
    }
  }

  private Class<?> defineAgain(String name, String file) throws ClassNotFoundException {
    try (InputStream in = getParent().getResourceAsStream(file)) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = in.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private static ClientClassLoader open() {
    Path folder = Path.of(System.getProperty("restate.install", "."), "metastore-client");
    List<URL> jars = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.jar")) {
      for (Path jar : files) {
        jars.add(jar.toUri().toURL());
      }
    } catch (IOException e) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Cannot read "
              + folder
              + ", which has the Hive metastore's client.\nUnpack restate's archive again.",
          e);
    }
    return new ClientClassLoader(jars.toArray(URL[]::new));
  }
}
