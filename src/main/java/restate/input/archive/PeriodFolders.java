package restate.input.archive;

import java.util.SortedMap;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;
import restate.error.Wording;
import restate.model.ProcessTime;
import restate.storage.Location;

/** The archive and the rejects each keep one folder for each period. */
final class PeriodFolders {
  private PeriodFolders() {}

  /** Passes over whatever else is there. */
  static SortedMap<ProcessTime, Location> in(Location folder) {
    SortedMap<ProcessTime, Location> found = new TreeMap<>();
    for (String name : folder.names()) {
      try {
        found.put(new ProcessTime(name), folder.child(name));
      } catch (IllegalArgumentException e) {
        LoggerFactory.getLogger(PeriodFolders.class)
            .trace("No period: {}", Wording.printable(name));
      }
    }
    return found;
  }
}
