package restate.table;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Partition;
import restate.table.hive.client.TableDescription;

class KeyInferenceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          dt string, hr string | 2017-01-11/23 2017-01-12/00 | {name: dt, time: yyyy-MM-dd}, {name: hr, time: HH} |
          dt int, hr int | 20170111/5 20170112/05 | {name: dt, time: yyyyMMdd, type: int}, {name: hr, time: HH, type: int} |
          p string | 2017-01-11-23 | {name: p, time: yyyy-MM-dd-HH} |
          hour string | 2017011123 | {name: hour, time: yyyyMMddHH} |
          ts string | 2017-01-11T23:00:00 | {name: ts, time: "yyyy-MM-dd'T'HH:00:00"} |
          year int, month int, day int | 2017/1/9 | {name: year, time: yyyy, type: int}, {name: month, time: MM, type: int}, {name: day, time: dd, type: int} |
          month string, day string | 2017-01/2017-01-11 | {name: month, time: yyyy-MM}, {name: day, time: yyyy-MM-dd} |
          country string, d date | de/2017-01-11 __HIVE_DEFAULT_PARTITION__/__HIVE_DEFAULT_PARTITION__ | country, {name: d, time: yyyy-MM-dd, type: date} |
          dt string, shop int | 2017-01-11/2001 | {name: dt, time: yyyy-MM-dd}, shop |
          d date | | {name: d, time: yyyy-MM-dd, type: date} |
          dt string, hr string | | {name: dt, time: yyyy-MM-dd}, {name: hr, time: HH} | dt hr
          batch int | 20170111 | {name: batch, time: yyyyMMdd, type: int} | batch
          dt string, load_date string | 2017-01-11/2017-01-12 | {name: dt, time: yyyy-MM-dd}, load_date | load_date
          """)
  void keysAreWorkedOut(String keys, String partitions, String wanted, String guessed) {
    KeyInference found = KeyInference.of(table(keys), partitions(partitions), List.of());

    assertThat(found.keys()).hasToString("[" + wanted + "]");
    assertThat(String.join(" ", found.guesses().keySet())).isEqualTo(Strings.nullToEmpty(guessed));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "year string, month string | 2017/1 2017/11 | month has values such as \"1\"",
        "dt string | 11-01-2017 | dt has values such as",
        "dt string | 2017-01-11 20170112 | dt has values such as",
        "hr string | 23 | no key has yyyy"
      })
  void keysThatNoPatternGivesAreRefused(String keys, String partitions, String cause) {
    assertThatThrownBy(() -> KeyInference.of(table(keys), partitions(partitions), List.of()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void oddPartitionOrListedColumnDecidesNoTime() {
    String days =
        IntStream.range(10, 30)
            .mapToObj(day -> "2017-01-" + day + "/1980-01-01 ")
            .collect(joining());
    Column born = new Column("born", ColumnType.parse("date"));

    KeyInference found =
        KeyInference.of(
            table("dt string, born date"), partitions(days + "test/1980-01-01"), List.of(born));

    assertThat(found.certain()).hasToString("[{name: dt, time: yyyy-MM-dd}, born]");
  }

  private static StoredTable table(String keys) {
    return new TableDescription(
        Map.of(), Splitter.on(", ").withKeyValueSeparator(' ').split(keys), Map.of(), Map.of());
  }

  private static List<Partition> partitions(String names) {
    return Splitter.on(' ')
        .omitEmptyStrings()
        .splitToStream(Strings.nullToEmpty(names))
        .map(name -> new Partition(Splitter.on('/').splitToList(name), ""))
        .toList();
  }
}
