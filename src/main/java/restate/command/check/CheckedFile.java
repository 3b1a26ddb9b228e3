package restate.command.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import restate.archive.landing.FileNames;
import restate.archive.landing.FolderListing;
import restate.config.Address;
import restate.ledger.Ledger;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.TableFolders;

/**
 * A file that {@code check} was asked about.
 *
 * @param label its name in the report
 * @param path its path below landing, as a load would know it
 * @param isRead false for a file in a folder that a load would leave alone, for lack of a period
 */
record CheckedFile(
    String label, String path, FileEntry entry, Optional<PeriodId> period, boolean isRead) {
  /** Returns the file at this address, or all those that a load would find in this folder. */
  static List<CheckedFile> at(TableFolders folders, Ledger ledger, Address address) {
    FileNames names = new FileNames(folders.settings().source());
    Location place = folders.storage().open(address);
    Optional<String> below =
        folders
            .landing()
            .flatMap(landing -> Folders.pathBelow(landing, place))
            .filter(path -> !path.isEmpty());
    BiFunction<String, FileEntry, Optional<PeriodId>> periods =
        (path, entry) -> ledger.files().periodOf(path).or(() -> names.period(path, entry));
    if (place.stat().filter(FileEntry::isFolder).isEmpty()) {
      FileEntry file = folders.storage().existingFile(address);
      String path = below.orElse(file.name());
      Optional<PeriodId> period =
          below.isPresent() ? periods.apply(path, file) : names.period(path, file);
      return List.of(new CheckedFile(file.name(), path, file, period, true));
    }
    Map<String, FileEntry> files =
        FolderListing.of(place, below.map(path -> path + "/").orElse(""), names)
            .requireWhole()
            .files();
    // If no name fits, the user is still working on the pattern, and wants to see the rows.
    boolean noneFits =
        files.entrySet().stream()
            .allMatch(file -> periods.apply(file.getKey(), file.getValue()).isEmpty());
    List<CheckedFile> found = new ArrayList<>();
    files.forEach(
        (path, entry) -> {
          Optional<PeriodId> period = periods.apply(path, entry);
          found.add(new CheckedFile(path, path, entry, period, noneFits || period.isPresent()));
        });
    return found;
  }
}
