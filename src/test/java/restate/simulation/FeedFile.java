package restate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.util.Map;
import java.util.stream.IntStream;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.testing.Event;

/**
 * One revision of a landing file. A correction gets a new revision, with other values and the same
 * counts, so that counting cannot tell the two apart.
 */
record FeedFile(int period, int number, int revision) {
  String name() {
    return Event.period(period) + "-" + number + ".txt";
  }

  byte[] bytes() {
    return IntStream.range(0, 2)
        .mapToObj(row -> id(row) + "\t" + hour(row).start() + "\n")
        .collect(joining())
        .getBytes(UTF_8);
  }

  /** Returns its rows by partition. Files of one period share some event hours, and not others. */
  Map<Partition, String> rows() {
    return IntStream.range(0, 2)
        .boxed()
        .collect(
            toMap(row -> Partition.of(hour(row), new ProcessTime(Event.period(period))), this::id));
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
