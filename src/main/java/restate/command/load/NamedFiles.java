package restate.command.load;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.TableFolders;

/**
 * Finds the files that a command line names. One that is in landing gets the name that a scan gives
 * it.
 */
record NamedFiles(TableFolders folders, Ledger ledger) {
  LandingFile at(Address address) {
    FileEntry listed = folders.storage().existingFile(address);
    return LandingFile.given(pathInLanding(listed.location()).orElse(listed.name()), listed);
  }

  /**
   * Returns the files, but for those that an earlier run of the same command has moved out of
   * landing.
   */
  List<LandingFile> toLoad(PeriodId period, List<Address> addresses) {
    List<LandingFile> files =
        addresses.stream()
            .filter(address -> !wasMovedInto(period, folders.storage().open(address)))
            .map(this::at)
            .distinct()
            .toList();
    Set<String> names = new HashSet<>();
    for (LandingFile file : files) {
      if (!names.add(file.name())) {
        throw new Failure(
            ErrorCode.USAGE,
            "Two files are named "
                + Wording.printable(file.name())
                + ", and a period knows its files by name. Rename one.");
      }
    }
    return files;
  }

  void checkNotLoadedElsewhere(LandingFile file, PeriodId period) {
    Optional<PeriodId> other = ledger.files().periodOf(file.name()).filter(p -> !p.equals(period));
    if (other.isPresent() && file.isIn(folders.landing())) {
      throw new Failure(
          ErrorCode.USAGE,
          Wording.printable(file.name())
              + " is loaded already, in period "
              + other.get()
              + ". Loading it into another would double its rows.");
    }
  }

  /** Returns the landing file at the first of these addresses that exists, or fails. */
  LandingFile inLanding(Landing landing, List<Address> candidates) {
    for (Address address : candidates) {
      Location place = folders.storage().open(address);
      Optional<LandingFile> listed = pathInLanding(place).flatMap(landing::file);
      if (listed.isPresent()) {
        return listed.get();
      }
      if (place.exists()) {
        return unlisted(address);
      }
    }
    throw new Failure(
        ErrorCode.USAGE,
        "There is no file "
            + Wording.printable(candidates.get(0).toString())
            + ", and landing has none of that name.\nGive its whole path below landing, as restate status prints it.");
  }

  private LandingFile unlisted(Address chosen) {
    LandingFile file = at(chosen);
    if (!file.isIn(folders.landing())) {
      throw new Failure(
          ErrorCode.USAGE,
          Wording.printable(chosen.toString())
              + " is not in the landing folder, so no load would take it.");
    }
    return file;
  }

  private boolean wasMovedInto(PeriodId period, Location place) {
    return folders.settings().source().move()
        && !place.exists()
        && pathInLanding(place).flatMap(ledger.files()::periodOf).equals(Optional.of(period));
  }

  private Optional<String> pathInLanding(Location place) {
    return folders.landing().flatMap(landing -> Folders.pathBelow(landing, place));
  }
}
