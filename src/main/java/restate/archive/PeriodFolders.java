package restate.archive;

import java.util.SortedMap;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;
import restate.error.Wording;
import restate.model.PeriodId;
import restate.storage.Location;

/** Lists the folders, one for each period, in which the archive and the rejects are kept. */
final class PeriodFolders {
  private PeriodFolders() {}

  /** Returns the folders by period, and ignores any name that is not a period. */
  static SortedMap<PeriodId, Location> in(Location folder) {
    SortedMap<PeriodId, Location> found = new TreeMap<>();
    for (String name : folder.names()) {
      try {
        found.put(new PeriodId(name), folder.child(name));
      } catch (IllegalArgumentException e) {
        LoggerFactory.getLogger(PeriodFolders.class)
            .trace("No period: {}", Wording.printable(name));
      }
    }
    return found;
  }
}
