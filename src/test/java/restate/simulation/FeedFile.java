package restate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import restate.model.EventHour;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.testing.Event;

/**
 * One revision of a landing file. A correction gets a new revision, with other values and the same
 * counts, so that counting cannot tell the two apart.
 *
 * @param isFlawed whether every other revision has a bad line too
 */
record FeedFile(int period, int number, int revision, boolean isFlawed) {
  FeedFile(int period, int number, int revision) {
    this(period, number, revision, false);
  }

  FeedFile corrected() {
    return new FeedFile(period, number, revision + 1, isFlawed);
  }

  /** Returns the line that is rejected, if there is one. */
  Optional<String> badLine() {
    return Optional.of("bad-" + number + "-" + revision + "\tno time\tk")
        .filter(any -> isFlawed && (number + revision) % 2 == 0);
  }

  String name() {
    return Event.period(period) + "-" + number + ".txt";
  }

  byte[] bytes() {
    return IntStream.range(0, 2)
        .mapToObj(row -> id(row) + "\t" + hour(row).start() + "\t" + key(row) + "\n")
        .collect(joining("", "", badLine().map(line -> line + "\n").orElse("")))
        .getBytes(UTF_8);
  }

  String checksum() {
    return Hashing.sha256().hashBytes(bytes()).toString();
  }

  /** One row. Files of one period share some event hours, and any two files may share a key. */
  record Row(PeriodHour partition, String id, String key) {}

  List<Row> rows() {
    return IntStream.range(0, 2)
        .mapToObj(
            row ->
                new Row(
                    PeriodHour.of(hour(row), new PeriodId(Event.period(period))),
                    id(row),
                    key(row)))
        .toList();
  }

  /** Returns a row's value of {@code k}, which must be escaped in a folder's name. */
  String key(int row) {
    return "k/" + (number + revision + row * (1 + number % 3)) % 4;
  }

  static String keyOf(String id) {
    List<Integer> parts =
        Lists.transform(Splitter.on(CharMatcher.anyOf(".#")).splitToList(id), Integer::valueOf);
    return new FeedFile(parts.get(0), parts.get(1), parts.get(3)).key(parts.get(2));
  }

  @Override
  public String toString() {
    return name() + "#" + revision;
  }

  private String id(int row) {
    return period + "." + number + "." + row + "#" + revision;
  }

  private EventHour hour(int row) {
    return new EventHour(Event.period(period - 1 - row * (1 + number % 3)));
  }
}
