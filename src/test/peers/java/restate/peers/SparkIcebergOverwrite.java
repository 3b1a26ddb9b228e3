package restate.peers;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;

/**
 * Replaces one period of an Iceberg table with the rows of tab-separated files, as fast as Spark
 * can. The arguments are a file for its output, the JDBC catalog's URI and warehouse, the table,
 * the period and the folder of its files.
 */
public final class SparkIcebergOverwrite {
  private SparkIcebergOverwrite() {}

  public static void main(String[] args) throws IOException, NoSuchTableException {
    String period = args[4];
    try (SparkSession spark =
        SparkSql.builder()
            .config("spark.log.level", "WARN")
            .config("spark.sql.catalog.restate", "org.apache.iceberg.spark.SparkCatalog")
            .config("spark.sql.catalog.restate.type", "jdbc")
            .config("spark.sql.catalog.restate.uri", args[1])
            .config("spark.sql.catalog.restate.warehouse", args[2])
            .getOrCreate()) {
      spark
          .read()
          .schema(
              "device_id string, event_type string, event_time string, play_time_ms bigint,"
                  + " buffer_time_ms bigint")
          .option("sep", "\t")
          .csv(args[5])
          // With its "Z", each time would cost a look-up of the zone.
          .withColumn("event_time", expr("CAST(substr(event_time, 1, 23) AS timestamp_ntz)"))
          .withColumn("process_time", lit(period))
          .writeTo("restate.default." + args[3])
          .option("distribution-mode", "none")
          .option("fanout-enabled", "true")
          .overwrite(col("process_time").equalTo(period));
      Files.writeString(Path.of(args[0]), "Spark " + spark.version());
    }
  }
}
