package restate.extension.delta;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.archive.privacy.FormerValues;
import restate.config.Address;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.extension.Purgeable;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.storage.Location;

/** Finds the Delta copies whose files may have clear values of masked or ignored fields. */
record DeltaClearValues(TableContext workspace, Ledger ledger, FormerValues values) {
  List<Discrepancy> find() {
    Optional<String> followed =
        workspace.settings().section(DeltaSettings.class).map(copy -> copy.location().toString());
    List<Discrepancy> found = new ArrayList<>();
    for (String location :
        ledger
            .scans()
            .readAll(DeltaLedger.DeltaEntry.class)
            .map(entry -> entry.mark().location())
            .distinct()
            .toList()) {
      boolean isFollowed = followed.equals(Optional.of(location));
      if (hasFormerFiles(workspace.open(Address.ofUri(location)), isFollowed)) {
        found.add(
            Discrepancy.of(
                "the Delta copy in "
                    + Wording.printable(location)
                    + " has old files with clear values of "
                    + Wording.some(values.columns()),
                (isFollowed ? "" : "delete it, or put it back into the configuration, and then: ")
                    + Purgeable.REMEDY));
      }
    }
    return found;
  }

  /** The live files of a copy that is followed are as clean as the table. */
  private boolean hasFormerFiles(Location folder, boolean isFollowed) {
    if (!folder.exists()) {
      return false;
    }
    Set<String> live =
        isFollowed
            ? new DeltaLog(folder).files().stream().map(DeltaFile::path).collect(toSet())
            : Set.of();
    try (ParallelLister lister = new ParallelLister(folder)) {
      return lister.files().keySet().stream()
          .filter(path -> DeltaFile.isOwn(path) && !live.contains(path))
          .anyMatch(path -> values.periods().contains(DeltaFile.periodOf(path)));
    }
  }
}
