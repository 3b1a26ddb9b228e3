package restate.rows.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CheckRunner;
import restate.testing.CommandResult;

/**
 * Each case has so many rows of a date that can be read in two ways, and so many of one that
 * cannot.
 */
class DateOrderTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    // Enough dates settle it, with no period or with one that is far from both readings.
    "          , 4/5/2014,   1, 4/13/2014,  1, 2014-04-05",
    "          , 4/5/2014,   4, 13/5/2014,  1, 2014-05-04",
    "2017011200, 4/5/2014, 300, 4/13/2014, 20, 2014-04-05",
    // The file spans midnight, and its period agrees.
    "2017011300, 1/12/2017, 200, 1/13/2017, 1, 2017-01-12",
    "2017020100, 1/2/2017,  200, 31/1/2017, 1, 2017-02-01",
    // One odd row does not speak against all the others.
    "2017011310, 1/5/2017, 1, 13/1/2017, 200, 2017-05-01",
    // Late rows settle it, and the period agrees.
    "2017020500, 2/5/2017, 2000, 1/20/2017, 20, 2017-02-05"
  })
  void clearOrderLoads(
      String period, String ambiguous, int many, String certain, int few, String day) {
    assertThat(CheckRunner.rows(check(period, ambiguous, many, certain, few)).get(0))
        .startsWith("[`" + day + "T10:00");
  }

  @ParameterizedTest
  @CsvSource({
    "          , 1/5/2017, 200, 13/1/2017,   1, too few dates settle it: 1 of 201",
    "2017050111, 1/5/2017, 200, 13/1/2017,   1, too few dates",
    "2017010511, 1/5/2017, 200, 1/13/2017,   3, too few dates",
    "2017010511, 1/5/2017, 200, 13/1/2017,   1, period has it month first",
    "2017010511, 1/5/2017, 200, 13/1/2017, 200, period has it month first",
    "2017010511, 1/5/2017, 200, 13/1/2017,   0, no date in the file settles it",
    "          , 13/5/2014,  1, 5/13/2014,   1, dates of both kinds"
  })
  void doubtfulOrderIsRefusedWhateverTheLimit(
      String period, String ambiguous, int many, String certain, int few, String why) {
    check(period, ambiguous, many, certain, few).exits(3).says(why, "source.time-format");
  }

  private CommandResult check(String period, String ambiguous, int many, String certain, int few) {
    CheckRunner checker = new CheckRunner(folder, "v: string").source("max-rejects: 100%");
    if (period != null) {
      checker.inPeriod(period);
    }
    return checker.check(
        (ambiguous + " 10:00\tx\n").repeat(many) + (certain + " 10:00\tx\n").repeat(few));
  }
}
