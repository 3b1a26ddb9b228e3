package restate.extension.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.TestPipeline;

class RollupSettingsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "r: {measures: {n: count(*)}} | needs a window",
        "r: {window: fixed 1h} | needs measures",
        "r: {window: hourly} | write fixed 1h, sliding",
        "r: {window: fixed 1h every 5m} | write fixed 1h, sliding",
        "r: {window: session 0s} | from 1s to 366d",
        "r: {window: sliding 1h every 2h} | slides by no more than it lasts",
        "r: {window: sliding 2d every 1m} | at most 1,440 windows",
        "r: {windw: fixed 1h} | Did you mean rollups.r.window?",
        "r_panes: {window: fixed 1h} | end in _panes",
        "r: {window: fixed 1h, by: [a, A]} | have a column a already",
        "r: {window: fixed 1h, measures: {pane: count(*)}} | have a column pane already",
        "r: {window: fixed 1h, measures: {n: sum(if(a, 1, 0))}} | one with a comma needs quotes",
        "r: {window: fixed 1h, measures: {n: '1) FROM other WHERE (1'}} | write one expression",
        "r: {window: fixed 1h, measures: {n: count(*) -- all}} | write one expression",
        "r: {window: fixed 1h, measures: {n: sum(count(*)) OVER ()}} | more than the rows of one window",
        "r: {window: fixed 1h, where: t < current_date, measures: {n: count(*)}} | more than the rows of one window",
        "r: {window: fixed 1h, mode: discarding, measures: {n: count( DISTINCT a)}} | only a plain count or sum",
        "r: {window: fixed 1h, mode: discarding, measures: {n: sum(a) / sum(b)}} | only a plain count or sum",
        "r: {window: fixed 1h, early: sometimes, measures: {n: count(*)}} | write each, none, every 3h",
        "r: {window: fixed 1h, late: every 1h, measures: {n: count(*)}} | use each or none"
      })
  void mistakeIsNamedWithItsLine(String yaml, String message) {
    new TestPipeline(folder)
        .configure("rollups:\n  " + yaml)
        .run("status")
        .exits(2)
        .says("line 5", message);
  }

  @Test
  void textInQuotesIsNoMistake() {
    assertThat(Expressions.addsUp(Expressions.check("sum(IF(a = ') over; -- \\'', `select`, 0))")))
        .isTrue();
  }
}
