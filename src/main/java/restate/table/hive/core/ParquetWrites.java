package restate.table.hive.core;

import com.google.common.collect.ImmutableMap;
import java.util.Map;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.table.hive.client.HiveSession;
import restate.table.hive.client.SessionOverrides;

/**
 * Has Hive write a table's Parquet files so that other engines read them as they read their own.
 */
record ParquetWrites(HiveSession session) {
  static final String COMPRESSION = "parquet.compression";
  static final String SNAPPY = "SNAPPY";

  private static final String INT64 = "hive.parquet.write.int64.timestamp";
  private static final String UNIT = "hive.parquet.timestamp.time.unit";
  private static final String MICROS = "micros";

  /** Returns true if the server reads INT64 times. Hive learned to read and write them in 4.0. */
  boolean knowsMicroseconds() {
    return session.setting(INT64).isPresent();
  }

  /** Returns true if the server lets this session write INT64 times of microseconds. */
  boolean mayWriteMicroseconds() {
    Map<String, String> int64 = Map.of(INT64, "true", UNIT, MICROS);
    return SessionOverrides.during(session, int64, this::writesMicroseconds);
  }

  /** Returns the codec for a table that names none. */
  String defaultCompression() {
    return session.setting(COMPRESSION).filter(codec -> !codec.isBlank()).orElse(SNAPPY);
  }

  /**
   * Runs a statement that writes the table's files, and returns how many rows it wrote. If the
   * server refuses INT64, it writes INT96, which holds the same times.
   */
  long execute(String statement, boolean microseconds) {
    return SessionOverrides.during(
        session,
        settings(microseconds && mayWriteMicroseconds()),
        () -> {
          if (session.isOn(INT64) && !(microseconds && writesMicroseconds())) {
            throw new Failure(
                ErrorCode.CONFIG,
                "Hive would write times with other digits than the table has, and refuses to change "
                    + INT64
                    + ".\nAllow that setting, or use route: direct.");
          }
          return session.execute(statement);
        });
  }

  private boolean writesMicroseconds() {
    return session.isOn(INT64) && session.setting(UNIT).equals(Optional.of(MICROS));
  }

  /** Other engines take a date before 1583 to be Gregorian, whatever the footer says. */
  private static Map<String, String> settings(boolean microseconds) {
    return ImmutableMap.of(
        INT64,
        "" + microseconds,
        UNIT,
        MICROS,
        "hive.parquet.date.proleptic.gregorian",
        "true",
        "hive.output.file.extension",
        ".parquet");
  }
}
