package restate.command.erase;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import restate.archive.erasure.DataFileEraser;
import restate.error.Pause;
import restate.error.Wording;
import restate.format.record.BadFileException;
import restate.model.ErasedValues;
import restate.model.Partition;
import restate.model.RowShape;
import restate.report.Remainder;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.table.OldFiles;

/**
 * Takes the erased rows out of data files that no query reads, and notes those it cannot read.
 *
 * @param orphans gets each file that was read, and that is surely in no partition
 */
record OrphanCleaner(
    RowShape shape,
    List<ErasedValues> erased,
    FencedDeleter deleter,
    List<Remainder> remains,
    List<FileEntry> orphans)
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
      if (surelyOrphaned) {
        orphans.add(file);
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

  /** A file that cannot be read may be one that its program is still writing. */
  @Override
  public void search(FileEntry file) {
    Pause.checkInterrupted();
    try {
      if (isInErasedFolder(file)
          || new DataFileEraser(shape, erased, false).cleaned(file).isPresent()) {
        remains.add(
            new Remainder(
                "Rows in "
                    + Wording.printable(file.location().toString())
                    + ", which is in no partition, and which restate never touches since another program may have written it",
                "you delete it"));
      }
    } catch (BadFileException e) {
      LoggerFactory.getLogger(OrphanCleaner.class).debug("Not searched: {}", file.location(), e);
    }
  }

  private boolean isInErasedFolder(FileEntry file) {
    return Splitter.on('/')
        .splitToStream(file.location().uri())
        .anyMatch(
            name ->
                erased.stream()
                    .filter(values -> name.startsWith(values.column() + "="))
                    .anyMatch(
                        values ->
                            values.contains(
                                Partition.unescape(name.substring(name.indexOf('=') + 1)))));
  }
}
