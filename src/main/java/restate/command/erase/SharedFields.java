package restate.command.erase;

import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import restate.archive.Archive;
import restate.archive.ArchiveFolder;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.archive.erasure.SharedText;
import restate.error.Wording;
import restate.format.InputFile;
import restate.ledger.Ledger;
import restate.model.ErasedValues;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.report.Remainder;
import restate.storage.Location;

/**
 * Names the fields around other people's records that have an erased value. Only the user can say
 * whether those records are to go, or the field.
 */
final class SharedFields {
  private final Ledger ledger;
  private final PeriodFiles files;
  private final List<ErasedValues> values;
  private final Set<String> places = new TreeSet<>();
  private final Set<String> names = new TreeSet<>();

  SharedFields(Ledger ledger, PeriodFiles files, List<ErasedValues> values) {
    this.ledger = ledger;
    this.files = files;
    this.values = values;
  }

  /** Searches the archive, which must have been cleaned. */
  Optional<Remainder> find() {
    Map<PeriodId, Location> folders = new HashMap<>(files.archive().folders());
    folders.put(Archive.NO_PERIOD, files.archive().folderOf(Archive.NO_PERIOD));
    folders.forEach(this::search);
    return places.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Remainder(
                Wording.printable(Wording.some(places))
                    + ", which other people's records share, in "
                    + Wording.printable(Wording.some(names)),
                "you erase by the column that it fills, which removes those records too. To keep them, add the field to source.ignore-fields, and run: restate reprocess --stale && restate erase --again --reason TEXT"));
  }

  private void search(PeriodId period, Location folder) {
    Map<String, Location> stored = ArchiveFolder.filesIn(folder);
    ListMultimap<String, PeriodRequest.Input> readings =
        ArchivePass.readings(ledger.period(period), stored);
    stored.forEach(
        (sha256, place) -> {
          PeriodRequest.Input latest = Iterables.getFirst(readings.get(sha256), null);
          ReadSpec today = files.readSpec().get();
          if (latest != null) {
            search(period, latest);
          } else if (today.read().envelopeFields()) {
            search(period, ArchivePass.unread(ledger, period, sha256, place, today));
          }
        });
  }

  private void search(PeriodId period, PeriodRequest.Input input) {
    boolean readsInnerFolders =
        Optional.ofNullable(input.replayed()).map(file -> file.dialect()).stream()
            .flatMap(dialect -> dialect.members().values().stream())
            .anyMatch(member -> !member.folderFields().isEmpty());
    if (input.readSpec().read().envelopeFields() || readsInnerFolders) {
      InputFile file = input.open(period, Optional.empty(), position -> {});
      Set<String> found = new SharedText(input.readSpec(), values).placesIn(file);
      places.addAll(found);
      if (!found.isEmpty()) {
        names.add(input.name());
      }
    }
  }
}
