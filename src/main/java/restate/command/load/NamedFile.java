package restate.command.load;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.archive.landing.LandingFile;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;

/** A file from the command line. If it is in landing, it has the name that a scan gives it. */
record NamedFile(LandingFile file, boolean inLanding) {
  static NamedFile at(TableContext workspace, Address address) {
    FileEntry listed = workspace.folders().storage().existingFile(address);
    Optional<String> below =
        workspace
            .folders()
            .landing()
            .flatMap(landing -> Folders.pathBelow(landing, listed.location()));
    return new NamedFile(LandingFile.given(below.orElse(listed.name()), listed), below.isPresent());
  }

  static List<NamedFile> all(TableContext workspace, List<Address> addresses) {
    List<NamedFile> files =
        addresses.stream().map(address -> at(workspace, address)).distinct().toList();
    Set<String> names = new HashSet<>();
    for (NamedFile named : files) {
      if (!names.add(named.file().name())) {
        throw new Failure(
            ErrorCode.USAGE,
            "Two files are named "
                + Wording.printable(named.file().name())
                + ", and a period knows its files by name. Rename one.");
      }
    }
    return files;
  }

  /** Returns true if an earlier run of the same command has moved the file out of landing. */
  static boolean wasMovedInto(
      PeriodId period, TableContext workspace, Ledger ledger, Address address) {
    Location place = workspace.folders().storage().open(address);
    return workspace.settings().source().move()
        && !place.exists()
        && workspace
            .folders()
            .landing()
            .flatMap(landing -> Folders.pathBelow(landing, place))
            .flatMap(ledger.files()::periodOf)
            .equals(Optional.of(period));
  }

  void checkNotLoadedElsewhere(Ledger ledger, PeriodId period) {
    Optional<PeriodId> other = ledger.files().periodOf(file.name()).filter(p -> !p.equals(period));
    if (inLanding && other.isPresent()) {
      throw new Failure(
          ErrorCode.USAGE,
          Wording.printable(file.name())
              + " is loaded already, in period "
              + other.get()
              + ". Loading it into another would double its rows.");
    }
  }
}
