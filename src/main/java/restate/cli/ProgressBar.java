package restate.cli;

import java.io.PrintWriter;
import restate.error.Wording;
import restate.report.Progress;

/** Shows progress on a terminal, as one line that is redrawn below the log lines. */
public final class ProgressBar implements Progress {
  private static final String ERASE = "\r\u001b[K";
  private static final int WIDTH = 24;

  private final PrintWriter err;
  private String label = "";
  private String shown = "";

  public ProgressBar(PrintWriter err) {
    this.err = err;
  }

  @Override
  public synchronized void step(Step step, String subject) {
    String doing =
        switch (step) {
          case ARCHIVE -> "Archiving";
          case READ -> "Reading";
          case SEARCH -> "Searching";
          case CHECK, CLAIM, INTENT -> "Checking";
          case PUBLISH -> "Publishing";
          case COUNT -> "Counting";
          case COMMIT, CLEAR_LANDING -> "Committing";
        };
    label = doing + " " + Wording.printable(subject);
    draw(label);
  }

  @Override
  public synchronized void advance(long done, long total) {
    int percent = (int) (100 * done / Math.max(total, 1));
    int filled = percent * WIDTH / 100;
    draw(label + " [" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + percent + "%");
  }

  @Override
  public synchronized void finish() {
    draw("");
  }

  /** Prints a permanent line above the progress bar. */
  public synchronized void print(String line) {
    err.print((shown.isEmpty() ? "" : ERASE) + line + "\n" + shown);
    err.flush();
  }

  private void draw(String line) {
    if (!line.equals(shown)) {
      shown = line;
      err.print(ERASE + line);
      err.flush();
    }
  }
}
