package restate.command.load;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.input.landing.LandingFile;
import restate.ledger.Ledger;
import restate.model.ProcessTime;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.Workspace;

/** A file from the command line. If it is in landing, it has the name that a scan gives it. */
record NamedFile(LandingFile file, boolean inLanding) {
  static NamedFile at(Workspace workspace, Address address) {
    FileEntry listed = workspace.storage().existingFile(address);
    Optional<String> below =
        workspace.landing().flatMap(landing -> Folders.pathBelow(landing, listed.location()));
    return new NamedFile(LandingFile.given(below.orElse(listed.name()), listed), below.isPresent());
  }

  static List<NamedFile> all(Workspace workspace, List<Address> addresses) {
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
      ProcessTime period, Workspace workspace, Ledger ledger, Address address) {
    Location place = workspace.storage().open(address);
    return workspace.settings().source().move()
        && !place.exists()
        && workspace
            .landing()
            .flatMap(landing -> Folders.pathBelow(landing, place))
            .flatMap(ledger.files()::periodOf)
            .equals(Optional.of(period));
  }

  void checkNotLoadedElsewhere(Ledger ledger, ProcessTime period) {
    Optional<ProcessTime> other =
        ledger.files().periodOf(file.name()).filter(p -> !p.equals(period));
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
