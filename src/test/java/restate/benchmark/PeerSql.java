package restate.benchmark;

import java.nio.file.Path;
import java.util.List;

/** The statements that the benchmark gives to DuckDB and Spark. */
final class PeerSql {
  private PeerSql() {}

  static List<String> duckDb(String source, Path out) {
    return List.of(
        """
        COPY (
          SELECT * EXCLUDE filename, strftime(event_time, '%Y') AS event_year,
            strftime(event_time, '%m') AS event_month, strftime(event_time, '%d') AS event_day,
            strftime(event_time, '%H') AS event_hour,
            regexp_extract(filename, '/([0-9]{10})-[^/]*$', 1) AS process_time
          FROM SOURCE
        ) TO 'OUT' (FORMAT parquet, PARTITION_BY (event_year, event_month, event_day, event_hour, process_time))
        """
            .replace("OUT'", out + "'")
            .replace("SOURCE", source));
  }

  static List<String> convert(Path lake, boolean statistics) {
    return List.of(
        "CONVERT TO DELTA parquet.`"
            + lake
            + (statistics ? "`" : "` NO STATISTICS")
            + " PARTITIONED BY (event_year string, event_month string, event_day string,"
            + " event_hour string, process_time string)");
  }

  static List<String> count(Path lake) {
    return List.of(
        "SELECT count(*) AS n, count(DISTINCT event_day, event_hour, process_time) AS partitions"
            + " FROM delta.`"
            + lake
            + "`");
  }

  static List<String> spark(Path files, Path out) {
    return List.of(
        "CREATE TEMPORARY VIEW files (device_id string, event_type string, event_time timestamp,"
            + " play_time_ms bigint, buffer_time_ms bigint) USING csv OPTIONS (sep '\\t', path '"
            + files
            + "')",
        """
        CREATE TABLE events USING parquet LOCATION 'OUT'
        PARTITIONED BY (event_year, event_month, event_day, event_hour, process_time)
        AS SELECT *, date_format(event_time, 'yyyy') AS event_year, date_format(event_time, 'MM') AS event_month,
          date_format(event_time, 'dd') AS event_day, date_format(event_time, 'HH') AS event_hour,
          regexp_extract(input_file_name(), '/([0-9]{10})-[^/]*$', 1) AS process_time
        FROM files
        """
            .replace("OUT'", out + "'"));
  }
}
