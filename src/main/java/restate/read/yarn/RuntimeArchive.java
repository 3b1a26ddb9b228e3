package restate.read.yarn;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import restate.storage.Location;

/** Packs this installation's jars for the cluster. */
final class RuntimeArchive {
  private RuntimeArchive() {}

  /**
   * Returns a zip of the jars in the folder, and uploads it if this build has none there. YARN
   * keeps it unpacked on each machine between jobs.
   */
  static Location upload(Location folder) {
    Path install = Path.of(System.getProperty("restate.install", "."));
    return folder.attempt("upload restate's jars to", () -> upload(install, folder));
  }

  private static Location upload(Path install, Location folder) throws IOException {
    Path main = install.resolve("restate.jar");
    // The manifest names each library with its version, so this sum stands for them too.
    String sum = Hashing.sha256().hashBytes(Files.readAllBytes(main)).toString();
    Location zip = folder.child(sum.substring(0, 16) + ".zip");
    if (!zip.exists()) {
      List<String> names = new ArrayList<>(List.of("restate.jar"));
      try (JarFile jar = new JarFile(main.toFile())) {
        String libraries =
            jar.getManifest().getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
        names.addAll(Splitter.on(' ').omitEmptyStrings().splitToList(libraries));
      }
      folder.list().forEach(older -> older.location().deleteQuietly());
      folder.draft(out -> pack(install, names, out)).renameUnlessTaken(zip);
    }
    return zip;
  }

  /** Writes a jar that has {@link TaskLauncher} alone. */
  static void writeLauncher(Path jar) throws IOException {
    String name = TaskLauncher.class.getName().replace('.', '/') + ".class";
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar));
        InputStream in = requireNonNull(TaskLauncher.class.getResourceAsStream("/" + name))) {
      zip.putNextEntry(new ZipEntry(name));
      in.transferTo(zip);
    }
  }

  private static void pack(Path install, List<String> names, OutputStream out) throws IOException {
    ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(out));
    zip.setLevel(Deflater.NO_COMPRESSION);
    for (String name : names) {
      zip.putNextEntry(new ZipEntry(name));
      Files.copy(install.resolve(name), zip);
    }
    zip.finish();
    zip.flush();
  }
}
