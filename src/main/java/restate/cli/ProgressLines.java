package restate.cli;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.report.Progress;

/** Logs progress as plain lines, such as one per period read and one per batch published. */
public final class ProgressLines implements Progress {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressLines.class);

  @Override
  public void step(Step step, String subject) {
    switch (step) {
      case READ -> LOG.info("Reading {}", subject);
      case SEARCH -> LOG.info("Searching {}", subject);
      case INTENT -> LOG.info("Publishing {}", subject);
      case COUNT -> LOG.info("Counting {} in the table", subject);
      default -> LOG.debug("{} {}", step, subject);
    }
  }
}
