package restate.model;

import java.util.List;

/** The names of the usual partition keys, in order. */
public final class PartitionKeys {
  public static final String PROCESS_TIME = "process_time";

  private PartitionKeys() {}

  public static List<String> of(Grain grain) {
    return switch (grain) {
      case HOUR -> List.of("event_year", "event_month", "event_day", "event_hour", PROCESS_TIME);
      case DAY -> List.of("event_year", "event_month", "event_day", PROCESS_TIME);
    };
  }

  /** Returns the keys without the process time. */
  public static List<String> ofEventTime(Grain grain) {
    List<String> all = of(grain);
    return all.subList(0, all.size() - 1);
  }
}
