package restate.cli;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Puts a command under a heading of {@code restate --help}, with the first line of its description.
 * The lines of a command's footer are its examples.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface CommandGroup {
  Job value();

  /** The headings, in the order in which they are shown. */
  enum Job {
    EVERYDAY("Every day"),
    READ("Looking into the table"),
    REPAIR("Correcting and erasing"),
    SET_UP("Setting up"),
    MAINTAIN("Maintenance"),
    COPIES("Rollups and copies");

    private final String heading;

    Job(String heading) {
      this.heading = heading;
    }

    String heading() {
      return heading;
    }
  }
}
