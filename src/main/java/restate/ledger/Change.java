package restate.ledger;

import java.util.List;
import restate.config.Replace;
import restate.time.ProcessTime;

/**
 * What one attempt does to one period.
 *
 * @param taken landing files that count as loaded from now on
 * @param forgotten landing names that count as new if they come again
 */
public record Change(
    Version version, Replace replace, List<Sighting> taken, List<String> forgotten) {
  public ProcessTime period() {
    return version.processTime();
  }
}
