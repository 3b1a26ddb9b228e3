package restate.cli;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Puts a command under a heading of {@code restate --help}. */
@Retention(RetentionPolicy.RUNTIME)
public @interface CommandGroup {
  Job value();

  /** The headings, in the order in which they are shown. */
  enum Job {
    EVERYDAY("Every day"),
    REPAIR("When a period is wrong"),
    SET_UP("Setting up"),
    READ("Reading the table"),
    MAINTAIN("Maintenance");

    private final String heading;

    Job(String heading) {
      this.heading = heading;
    }

    String heading() {
      return heading;
    }
  }
}
