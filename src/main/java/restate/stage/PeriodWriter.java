package restate.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.time.EventHour;
import restate.time.ProcessTime;

/**
 * Sorts one period's rows into files by event hour.
 *
 * <p>The first hours met get a file each, so that one Hive task writes each busy partition. The
 * rest share files, so that thousands of stray hours need few open writers.
 */
public final class PeriodWriter implements AutoCloseable {
  private static final int HOURS_WITH_OWN_FILE = 32;

  private final Staging staging;
  private final int firstNumber;
  private final byte[] period;
  private final List<Slot> slots = new ArrayList<>();
  private final Map<EventHour, Destination> destinations = new HashMap<>();
  private boolean finished;

  @SuppressWarnings("ArrayRecordComponent") // Encoded once for all its rows, and never compared.
  private record Destination(Slot slot, byte[] eventKey) {}

  private static final class Slot {
    final int number;
    final Optional<OrcFileWriter> writer;
    int hours;

    Slot(int number, Optional<OrcFileWriter> writer) {
      this.number = number;
      this.writer = writer;
    }
  }

  PeriodWriter(Staging staging, ProcessTime period) {
    this.staging = staging;
    this.firstNumber = staging.files().size();
    this.period = period.digits().getBytes(UTF_8);
  }

  /** The values are in table order. */
  public void write(EventHour hour, @Nullable Object[] values) {
    Destination to = destinations.computeIfAbsent(hour, this::assign);
    to.slot().writer.ifPresent(file -> file.write(values, to.eventKey(), period, to.slot().number));
  }

  public void finish() {
    staging.add(
        slots.stream()
            .map(
                s ->
                    new StagedFile(
                        s.number, s.hours, s.writer.map(OrcFileWriter::finish).orElse(0L)))
            .toList());
    finished = true;
  }

  /** Removes the files of a period that was not finished. */
  @Override
  public void close() {
    if (!finished) {
      slots.forEach(slot -> slot.writer.ifPresent(OrcFileWriter::abandon));
    }
  }

  private Destination assign(EventHour hour) {
    if (slots.size() <= HOURS_WITH_OWN_FILE
        || slots.get(slots.size() - 1).hours == staging.hoursPerFile()) {
      int number = firstNumber + slots.size();
      slots.add(
          new Slot(
              number,
              staging
                  .folder()
                  .map(
                      f ->
                          new OrcFileWriter(f.child(number + ".orc"), staging.shape().columns()))));
    }
    Slot slot = slots.get(slots.size() - 1);
    slot.hours++;
    return new Destination(slot, hour.digits().getBytes(UTF_8));
  }
}
