package restate.command.erase;

import java.util.List;
import java.util.Optional;
import restate.archive.erasure.DataFileEraser;
import restate.error.Pause;
import restate.error.Wording;
import restate.format.record.BadFileException;
import restate.model.ErasedValues;
import restate.model.RowShape;
import restate.report.Remainder;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.table.OldFiles;

/** Takes the erased rows out of data files that no query reads, and notes those it cannot read. */
record OrphanCleaner(
    RowShape shape, List<ErasedValues> erased, FencedDeleter deleter, List<Remainder> remains)
    implements OldFiles.Cleaner {
  /**
   * A file that may be live is judged by the column alone, by which a live one has no row to lose.
   */
  @Override
  public void clean(FileEntry file, boolean surelyOrphaned) {
    Pause.checkInterrupted();
    Location place = file.location();
    try {
      Optional<Location.Content> cleaned =
          new DataFileEraser(shape, erased, surelyOrphaned).cleaned(file);
      if (cleaned.isPresent()) {
        deleter.delete(place.parent().child("." + place.name() + ".crc"));
        deleter.replace(place, cleaned.get());
      }
    } catch (BadFileException e) {
      if (surelyOrphaned) {
        remains.add(
            new Remainder(
                "Whatever is in "
                    + Wording.printable(place.toString())
                    + ", which is in no partition and cannot be read",
                "you delete it"));
      }
    }
  }
}
