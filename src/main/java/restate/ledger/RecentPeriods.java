package restate.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import restate.model.PeriodId;

/**
 * A checkpoint's copy of the newest periods' {@link Version#arrivals} and {@link
 * PeriodHistory#forEachFile files}. An estimate looks at a month of periods, and would otherwise
 * read all their entries.
 */
record RecentPeriods(SortedTable arrivals, SortedTable files) {
  /** This holds over three months of hourly periods with 24 event hours each. */
  private static final Room FOR_ARRIVALS = new Room(1 << 20, Integer.MAX_VALUE);

  /** This holds the periods in which senders are looked for, unless the paths are very long. */
  private static final Room FOR_FILES = new Room(20 << 20, 5_000);

  private record Room(int bytes, int periods) {}

  /** Returns false if the period has no copy here. */
  boolean forEachArrival(PeriodId period, ObjLongConsumer<Instant> hours) {
    ByteBuffer value = arrivals.get(period.digits()).orElse(null);
    while (value != null && value.hasRemaining()) {
      hours.accept(Instant.ofEpochSecond(value.getLong()), value.getLong());
    }
    return value != null;
  }

  /** Returns false if the period has no copy here. */
  boolean forEachFile(PeriodId period, ObjLongConsumer<String> records) {
    ByteBuffer value = files.get(period.digits()).orElse(null);
    while (value != null && value.hasRemaining()) {
      byte[] name = new byte[value.getInt()];
      value.get(name);
      records.accept(new String(name, UTF_8), value.getLong());
    }
    return value != null;
  }

  /** Writes the next checkpoint's copy. These histories are newer than what is stored. */
  void write(Map<PeriodId, PeriodHistory> known, DataOutputStream out) throws IOException {
    write(arrivals, known, RecentPeriods::encodeArrivals, FOR_ARRIVALS, out);
    write(files, known, RecentPeriods::encodeFiles, FOR_FILES, out);
  }

  private static void write(
      SortedTable stored,
      Map<PeriodId, PeriodHistory> known,
      Function<PeriodHistory, byte[]> encode,
      Room room,
      DataOutputStream out)
      throws IOException {
    NavigableSet<PeriodId> periods = new TreeSet<>(known.keySet());
    stored.keys().map(PeriodId::new).forEach(periods::add);
    Map<String, byte[]> kept = new HashMap<>();
    int left = room.bytes();
    for (PeriodId period : periods.descendingSet()) {
      PeriodHistory history = known.get(period);
      Optional<byte[]> value =
          history == null
              ? stored.get(period.digits()).map(RecentPeriods::copy)
              : history.current().map(any -> encode.apply(history));
      left -= period.digits().length() + value.map(bytes -> bytes.length).orElse(0);
      if (left < 0 || kept.size() == room.periods()) {
        break;
      }
      value.ifPresent(bytes -> kept.put(period.digits(), bytes));
    }
    SortedTable.EMPTY.write(kept, out);
  }

  private static byte[] encodeArrivals(PeriodHistory history) {
    Version version = history.current().orElseThrow();
    ByteBuffer value = ByteBuffer.allocate(2 * Long.BYTES * version.arrivals().size());
    version
        .arrivals()
        .forEach((hour, rows) -> value.putLong(hour.start().getEpochSecond()).putLong(rows));
    return value.array();
  }

  private static byte[] encodeFiles(PeriodHistory history) {
    ByteArrayDataOutput value = ByteStreams.newDataOutput();
    history.forEachFile(
        (name, records) -> {
          byte[] bytes = name.getBytes(UTF_8);
          value.writeInt(bytes.length);
          value.write(bytes);
          value.writeLong(records);
        });
    return value.toByteArray();
  }

  private static byte[] copy(ByteBuffer value) {
    return ByteBuffer.allocate(value.remaining()).put(value).array();
  }
}
