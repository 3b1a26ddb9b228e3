package restate.command.expire;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.ledger.PeriodSummary;
import restate.model.PeriodId;

class NewestPeriodTest {
  private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

  /**
   * A period's rows are of its own day, or of the day after the colon; later than the period after
   * a bare colon.
   */
  @ParameterizedTest
  @CsvSource({
    "20170111 20170112, 20170112",
    "20170111 20170112 20710112, 20170112",
    "20170111 20170112 20210112:20170113, 20170112",
    "20170111 20170112 20210112:20170113 20210113:20170114, 20170112",
    "20170111 20170112 20190112: 20210112:20170113, 20170112",
    "20170111 20170112 20171113:20170113, 20170112",
    "20070112: 20170112, 20170112",
    "20170111: 20170112: 20210112:20170113, 20170112",
    "20170610 20170611 20180110:20170110 20180310:20170310, 20170611",
    // A feed that resumes counts from its second period on.
    "20170111 20170112 20210112, 20170112",
    "20170111 20170112 20210112:20170113 20210113, 20210113",
    "20170111 20170112 20170601, 20170601",
    // Files that are all collected long after their rows.
    "20250101:20170111 20250102:20170112, 20250102",
    "20170101:20161101 20170201:20161201 20170301:20170101, 20170301"
  })
  void retentionIsMeasuredFromTheNewestPeriodThatCanBeBelieved(String periods, String newest) {
    List<PeriodSummary> loaded =
        Splitter.on(' ').splitToStream(periods).map(NewestPeriodTest::summary).toList();

    assertThat(NewestPeriod.among(loaded, period -> period.start(ZoneOffset.UTC).isAfter(NOW)))
        .contains(new PeriodId(newest));
  }

  private static PeriodSummary summary(String text) {
    List<String> days = Splitter.on(':').splitToList(text);
    String rows = Iterables.getLast(days);
    Instant newestEvent = rows.isEmpty() ? null : new PeriodId(rows).start(ZoneOffset.UTC);
    return new PeriodSummary(
        new PeriodId(days.get(0)), 1, 0, 0, 0, 1, 1, 1, 1, newestEvent, 0, 0, 0, 0);
  }
}
