package restate.storage;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The trashes of a Hadoop file system, to which other programs may move what they delete. */
public final class Trashes {
  private Trashes() {}

  /** Returns this user's trash on a folder's file system, and those of others that can be seen. */
  public static List<Location> of(Location folder) {
    return Stream.of(true, false)
        .flatMap(allUsers -> folder.fileSystem().getTrashRoots(allUsers).stream())
        .map(trash -> new Location(folder.fileSystem(), trash.getPath()))
        .distinct()
        .toList();
  }

  /** Returns the copies of a folder in each of a trash's checkpoints. */
  public static List<Location> copiesIn(Location trash, Location folder) {
    // A name that is taken in the trash gets the time added to it.
    Pattern name = Pattern.compile(Pattern.quote(folder.name()) + "([0-9]{13})?");
    String parent = requireNonNull(folder.path().getParent()).toUri().getPath().substring(1);
    return trash.list().stream()
        .map(FileEntry::location)
        .flatMap(
            checkpoint ->
                (parent.isEmpty() ? checkpoint : checkpoint.child(parent)).list().stream())
        .filter(entry -> name.matcher(entry.name()).matches())
        .map(FileEntry::location)
        .toList();
  }
}
