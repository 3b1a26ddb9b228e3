package restate.datafile.parquet;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.common.type.CalendarUtils;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.PrimitiveType;

/**
 * What a footer's metadata says of the dates and times in its file.
 *
 * @param hasJulianDates whether dates before October 1582 are in the Julian calendar
 * @param hasJulianTimes whether such times are, which holds for an INT96 unless Spark says
 *     otherwise
 * @param zone the zone from which Hive converted its INT96 times, if it says so
 */
record Calendars(boolean hasJulianDates, boolean hasJulianTimes, Optional<ZoneId> zone) {
  private static final String HIVE_PROLEPTIC = "writer.date.proleptic";
  private static final String HIVE_ZONE = "writer.time.zone";
  private static final String HIVE_OLD_ZONE_RULES = "writer.zone.conversion.legacy";

  /** Spark 3 refuses old dates in a file that does not name a release with its own calendar. */
  private static final String SPARK_VERSION = "org.apache.spark.version";

  private static final String SPARK_JULIAN_INT96 = "org.apache.spark.legacyINT96";
  private static final String SPARK_ZONE = "org.apache.spark.timeZone";

  /** What tells Hive and Spark how restate writes dates and times. */
  static final Map<String, String> WRITTEN =
      Map.of(
          HIVE_PROLEPTIC, "true",
          HIVE_ZONE, "UTC",
          HIVE_OLD_ZONE_RULES, "false",
          SPARK_VERSION, "3.1.0",
          SPARK_JULIAN_INT96, "",
          SPARK_ZONE, "UTC");

  static Calendars of(FileMetaData footer) {
    Map<String, String> keys = footer.getKeyValueMetaData();
    boolean hasInt96 =
        footer.getSchema().getColumns().stream()
            .anyMatch(
                column ->
                    column.getPrimitiveType().getPrimitiveTypeName()
                        == PrimitiveType.PrimitiveTypeName.INT96);
    boolean isProleptic = keys.containsKey(SPARK_VERSION) && !keys.containsKey(SPARK_JULIAN_INT96);
    return new Calendars(
        "false".equals(keys.get(HIVE_PROLEPTIC)),
        hasInt96 && !isProleptic,
        Optional.ofNullable(keys.get(HIVE_ZONE))
            .filter(any -> hasInt96)
            .flatMap(Calendars::parseZone));
  }

  /** Returns true if the footer leaves no doubt about the days of old dates. */
  static boolean settlesDates(FileMetaData footer) {
    return "true".equals(footer.getKeyValueMetaData().get(HIVE_PROLEPTIC));
  }

  /** Returns true if the footer leaves no doubt about the times that Hive makes of an INT96. */
  static boolean settlesInt96(FileMetaData footer) {
    Calendars said = of(footer);
    return said.hasJulianTimes()
        && said.zone().isPresent()
        && !"true".equals(footer.getKeyValueMetaData().get(HIVE_OLD_ZONE_RULES));
  }

  /** Converts a stored date to days since 1970. */
  long days(long stored) {
    return hasJulianDates ? CalendarUtils.convertDateToProleptic((int) stored) : stored;
  }

  /** Converts a stored time to the wall-clock time that was written, as if that were in UTC. */
  Instant time(Instant stored) {
    Instant time = stored;
    if (hasJulianTimes) {
      int day = (int) Math.floorDiv(stored.getEpochSecond(), TimeUnit.DAYS.toSeconds(1));
      time = stored.plus(CalendarUtils.convertDateToProleptic(day) - day, ChronoUnit.DAYS);
    }
    return zone.isEmpty()
        ? time
        : time.plusSeconds(zone.get().getRules().getOffset(time).getTotalSeconds());
  }

  private static Optional<ZoneId> parseZone(String name) {
    try {
      return Optional.of(ZoneId.of(name));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
