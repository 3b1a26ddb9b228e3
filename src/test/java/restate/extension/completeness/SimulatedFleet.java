package restate.extension.completeness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.testing.Event;

/**
 * A seeded hourly feed from many senders, of uneven sizes, with a daily and weekly rhythm, noise
 * and late rows. Some senders are tiny or send only by day, one is renamed, and some fail.
 */
final class SimulatedFleet {
  private static final int LAGS = 8;
  private static final int HOURS_PER_OUTAGE = 72;
  private static final int FIRST_OUTAGE = 48;

  /** How a feed names its files. */
  enum Naming {
    SITES,
    NUMBERED_HOSTS,
    KAFKA_CONNECT,
    FOLDERS,
    FIREHOSE,
    /** Half the senders stay. As many again come and go with the load, which all of them share. */
    AUTOSCALED
  }

  /** What becomes of the rows that an outage held back. */
  enum Ending {
    OLD_NAMES,
    ONE_FILE,
    LOST
  }

  /** The rows that one outage is holding back. Times are hours since the feed began. */
  static final class Outage {
    final double from;
    final double to;
    final Ending ending;
    final List<Sender> victims = new ArrayList<>();
    final List<Rows> withheld = new ArrayList<>();

    Outage(double from, double to, Ending ending) {
      this.from = from;
      this.to = to;
      this.ending = ending;
    }
  }

  record Rows(Sender sender, int period, int hour, long count) {}

  static final class Sender {
    int number;
    double weight;
    double peak;
    double decay;
    boolean byDayOnly;
    boolean isExtra;
    long offset;
  }

  final SenderFeed files = new SenderFeed();
  final List<Outage> outages = new ArrayList<>();

  private final Random random;
  private final Naming naming;
  private final int size;
  private final double volume;
  private final double swing;
  private final double weekend;
  private final double noise;
  private final double decay;
  private final int firstLag;
  private final int renaming;
  private final List<Sender> senders = new ArrayList<>();
  private final Map<Integer, Long> rowsByHour = new HashMap<>();
  private final Map<List<Integer>, String> paths = new HashMap<>();
  private int numbers;

  SimulatedFleet(long seed, int size, Naming naming, int hours) {
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    this.naming = naming;
    this.size = size;
    this.volume = 2_000 * Math.pow(100, random.nextDouble());
    this.swing = random.nextDouble(0.2, 0.7);
    this.weekend = random.nextDouble(0.6, 1);
    this.noise = random.nextDouble(0.01, 0.06);
    this.decay = random.nextDouble(0.05, 0.45);
    this.firstLag = random.nextInt(2);
    this.renaming = random.nextInt(hours);
    boolean scales = naming == Naming.AUTOSCALED;
    for (int at = 0; at < (scales ? (size + 1) / 2 : size); at++) {
      Sender sender = start();
      if (!scales && at >= 2) {
        sender.weight *= random.nextInt(6) == 0 ? size / volume : 1;
        sender.byDayOnly = random.nextInt(12) == 0;
      }
    }
    for (int at = 0; at < hours / HOURS_PER_OUTAGE; at++) {
      double from = random.nextDouble(FIRST_OUTAGE, hours - LAGS);
      double length = 2 * Math.pow(15, random.nextDouble());
      outages.add(new Outage(from, from + length, List.of(Ending.values()).get(random.nextInt(3))));
    }
  }

  /** Returns the rows that the hour would have by now, but for the outages. */
  long rows(int hour) {
    return rowsByHour.getOrDefault(hour, 0L);
  }

  /** Adds the files of the next period, and the backlogs that land with them. */
  void send(int period) {
    if (period == renaming && naming != Naming.KAFKA_CONNECT) {
      senders.get(random.nextInt(senders.size())).number = numbers++;
    }
    if (naming == Naming.AUTOSCALED) {
      scale(period);
    }
    double weights = senders.stream().mapToDouble(sender -> sender.weight).sum();
    outages.stream().filter(outage -> (int) outage.from == period).forEach(this::chooseVictims);
    double level = volume / weights * Math.exp(noise * random.nextGaussian());
    for (Sender sender : senders) {
      if (!sender.byDayOnly || (period % 24 >= 8 && period % 24 < 19)) {
        double own = naming == Naming.AUTOSCALED ? 0.02 : 0.1;
        send(sender, period, level * sender.weight * Math.exp(own * random.nextGaussian()));
      }
    }
    for (Outage outage : outages) {
      if ((int) outage.to == period && outage.ending != Ending.LOST) {
        outage.withheld.forEach(
            rows -> land(rows, outage.ending == Ending.OLD_NAMES ? rows.period() : period));
        outage.withheld.clear();
      }
    }
  }

  private void send(Sender sender, int period, double mean) {
    for (int lag = 0; lag < LAGS; lag++) {
      int hour = period - firstLag - lag;
      double share = (1 - sender.decay) * Math.pow(sender.decay, lag);
      long count = poisson(mean * share * rhythm(hour, sender.peak));
      rowsByHour.merge(hour, count, Long::sum);
      for (Outage outage : outages) {
        double down = Math.min(outage.to, period + 1) - Math.max(outage.from, period);
        if (down > 0 && outage.victims.contains(sender)) {
          long held = Math.round(count * down);
          outage.withheld.add(new Rows(sender, period, hour, held));
          count -= held;
        }
      }
      land(new Rows(sender, period, hour, count), period);
    }
  }

  private void land(Rows rows, int period) {
    if (rows.count() > 0) {
      Sender sender = rows.sender();
      String path =
          paths.computeIfAbsent(List.of(sender.number, period), any -> path(sender, period));
      sender.offset += rows.count();
      files.add(
          new PeriodId(Event.period(period)),
          path,
          new EventHour(Event.period(rows.hour())),
          rows.count());
    }
  }

  private Sender start() {
    boolean scales = naming == Naming.AUTOSCALED;
    Sender sender = new Sender();
    sender.number = numbers++;
    sender.weight = Math.exp((scales ? 0.05 : 1) * random.nextGaussian());
    sender.peak = 14 + (scales ? 0 : 2 * random.nextGaussian());
    sender.decay = decay * random.nextDouble(0.7, 1.3);
    senders.add(sender);
    return sender;
  }

  private void scale(int period) {
    long wanted = Math.round(Math.floorDiv(size, 2) * rhythm(period - firstLag, 14));
    List<Sender> extras = new ArrayList<>(senders.stream().filter(one -> one.isExtra).toList());
    Collections.shuffle(extras, random);
    extras.stream().skip(wanted).forEach(senders::remove);
    for (int count = extras.size(); count < wanted; count++) {
      start().isExtra = true;
    }
  }

  /** An outage hits a large sender more often than a small one, and sometimes a fifth of all. */
  private void chooseVictims(Outage outage) {
    double weights = senders.stream().mapToDouble(sender -> sender.weight).sum();
    int count = random.nextInt(3) == 0 ? 1 + senders.size() / 5 : 1;
    for (int at = 0; at < count; at++) {
      double left = random.nextDouble(weights);
      for (Sender sender : senders) {
        left -= sender.weight;
        if (left < 0) {
          outage.victims.add(sender);
          break;
        }
      }
    }
  }

  private double rhythm(int hour, double peak) {
    boolean isWeekend = Math.floorMod(Math.floorDiv(hour, 24) - 2, 7) < 2;
    return (1 + swing * Math.cos((hour - peak) * Math.PI / 12)) * (isWeekend ? weekend : 1);
  }

  private String path(Sender sender, int period) {
    String digits = Event.period(period);
    int number = sender.number;
    String site = "" + (char) ('a' + number % 26) + (char) ('a' + number / 26 % 26) + "x";
    String date = digits.replaceFirst("(....)(..)(..)(..)", "$1-$2-$3-$4");
    UUID id = new UUID(random.nextLong(), random.nextLong());
    return switch (naming) {
      case SITES -> digits + "-" + site + "-00001.txt";
      case NUMBERED_HOSTS -> String.format(Locale.ROOT, "%s-web-%02d.log.gz", digits, number + 1);
      case KAFKA_CONNECT ->
          String.format(Locale.ROOT, "clicks/%s/clicks+%d+%010d.json", date, number, sender.offset);
      case FOLDERS -> "region=" + site + "/dt=" + date + "/part-00000-" + id + ".parquet";
      case FIREHOSE ->
          String.format(
              Locale.ROOT,
              "%s/%s-1-%s-%02d-%02d-%s",
              date.replace('-', '/'),
              site,
              date,
              random.nextInt(60),
              random.nextInt(60),
              id);
      case AUTOSCALED ->
          digits + "-ip-10-0-" + number * 37 % 16 + "-" + number * 101 % 251 + ".log";
    };
  }

  private long poisson(double mean) {
    if (mean > 30) {
      return Math.round(mean + Math.sqrt(mean) * random.nextGaussian());
    }
    long count = 0;
    for (double time = random.nextExponential(); time < mean; time += random.nextExponential()) {
      count++;
    }
    return count;
  }
}
