package restate.rows.convert;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;

/** Seeded files of the formats that have a fast path, and seeded tables that take their fields. */
public final class RandomFiles {
  private RandomFiles() {}

  /** The scratch file must not exist. */
  public static byte[] of(String format, Random random, Path scratch) throws IOException {
    RandomTextFiles text = new RandomTextFiles(random);
    RandomBinaryFiles records = new RandomBinaryFiles(random);
    return switch (format) {
      case "json" -> text.json(RandomValues.ROWS);
      case "csv" -> text.csv();
      case "parquet" -> records.parquet(scratch);
      case "orc" -> records.orc();
      default -> records.avro();
    };
  }

  public static String table(Random random) {
    return new RandomTables(random).yaml();
  }
}
