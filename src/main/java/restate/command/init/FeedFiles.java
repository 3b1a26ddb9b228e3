package restate.command.init;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import restate.archive.landing.FileNames;
import restate.archive.landing.FolderListing;
import restate.config.SourceSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;

/**
 * The files that {@code init} was pointed at.
 *
 * @param all every file by its path below landing, with the one to sample first at the front
 * @param sidecars globs for the files that accompany data and hold none
 * @param hasSuccessMarkers whether the first file has a {@code _SUCCESS} beside it
 */
record FeedFiles(Map<String, FileEntry> all, List<String> sidecars, boolean hasSuccessMarkers) {
  private static final List<String> SIDECARS =
      List.of(
          "*.md5",
          "*.sha1",
          "*.sha256",
          "*.sha512",
          "*.crc",
          "*.done",
          "*.ok",
          "*.manifest",
          "*manifest.json",
          "*_CloudTrail-Digest_*",
          "ELBAccessLogTestFile",
          "*.desc",
          "*.proto",
          "*.avsc");

  /** Takes every file below a folder, or else one file and those beside it with similar names. */
  static FeedFiles of(
      FileEntry start, Location landing, SourceSettings source, Path configuration) {
    Location folder = start.isFolder() ? start.location() : start.location().parent();
    String prefix =
        Folders.pathBelow(landing, folder)
            .filter(path -> !path.isEmpty())
            .map(path -> path + "/")
            .orElse("");
    Map<String, FileEntry> files = new LinkedHashMap<>();
    List<String> sidecars = new ArrayList<>();
    if (start.isFolder()) {
      Map<String, FileEntry> listed =
          FolderListing.of(folder, prefix, new FileNames(source)).requireWhole().files();
      Lists.reverse(List.copyOf(listed.keySet()))
          .forEach(path -> files.put(path, requireNonNull(listed.get(path))));
      for (String glob : SIDECARS) {
        PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + glob);
        if (files.values().removeIf(file -> matcher.matches(Path.of(file.name())))) {
          sidecars.add(glob);
        }
      }
      Optional<Path> onDisk = folder.onDisk().map(Path::normalize);
      if (onDisk.equals(Optional.ofNullable(configuration.getParent()))) {
        sidecars.add(String.valueOf(configuration.getFileName()));
      }
    } else {
      files.put(prefix + start.name(), start);
      folder.list().stream()
          .filter(other -> !other.isFolder() && shape(other).equals(shape(start)))
          .forEach(other -> files.putIfAbsent(prefix + other.name(), other));
    }
    if (files.isEmpty()) {
      throw new Failure(
          ErrorCode.USAGE,
          "There is no file in "
              + folder
              + ", apart from hidden and uncommitted ones. Name a folder that has some.");
    }
    return new FeedFiles(
        files,
        sidecars,
        files.values().iterator().next().location().parent().child("_SUCCESS").exists());
  }

  /** Returns at most so many of these, evenly spread, and always with the first. */
  static <T> List<T> spread(List<T> items, int most) {
    return items.size() <= most
        ? items
        : IntStream.range(0, most)
            .mapToObj(at -> items.get((int) ((long) at * items.size() / most)))
            .toList();
  }

  static Map<String, FileEntry> spread(Map<String, FileEntry> files, int most) {
    return ImmutableMap.copyOf(spread(List.copyOf(files.entrySet()), most));
  }

  /** Returns the files to read. If most files are wanted, the others are taken for strays. */
  Map<String, FileEntry> sample(Predicate<String> wanted, int most) {
    List<String> filled =
        all.keySet().stream().filter(path -> requireNonNull(all.get(path)).size() > 0).toList();
    List<String> usual = filled.stream().filter(wanted).toList();
    List<String> paths =
        filled.isEmpty()
            ? List.copyOf(all.keySet())
            : 2 * usual.size() >= filled.size() ? usual : filled;
    return spread(Maps.filterKeys(all, Set.copyOf(paths)::contains), most);
  }

  /** Files of one feed differ in their digits only. */
  private static String shape(FileEntry file) {
    return file.name().replaceAll("[0-9]+", "0");
  }
}
