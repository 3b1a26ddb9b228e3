package restate.datafile.parquet;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import java.util.Map;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * How a table's files are compressed and divided.
 *
 * @param rowGroupBytes the most memory that a row group takes before it is written
 * @param pageBytes roughly how large a page is before it is compressed
 */
record WriteSettings(CompressionCodecName codec, long rowGroupBytes, long pageBytes) {
  /** A reader holds a whole row group in memory. */
  private static final long ROW_GROUP_BYTES = 32L << 20;

  /** Every column of every open file has a page under way, and these should stay in the cache. */
  private static final long PAGE_BYTES = 64L << 10;

  /** Follows the table's properties. Snappy stands in for a codec that is not included. */
  static WriteSettings of(Map<String, String> properties) {
    CompressionCodecName codec =
        switch (Ascii.toUpperCase(properties.getOrDefault("parquet.compression", "").strip())) {
          case "UNCOMPRESSED", "NONE" -> CompressionCodecName.UNCOMPRESSED;
          case "GZIP" -> CompressionCodecName.GZIP;
          case "ZSTD" -> CompressionCodecName.ZSTD;
          case "LZ4_RAW" -> CompressionCodecName.LZ4_RAW;
          default -> CompressionCodecName.SNAPPY;
        };
    return new WriteSettings(
        codec,
        size(properties, "parquet.block.size", ROW_GROUP_BYTES),
        size(properties, "parquet.page.size", PAGE_BYTES));
  }

  private static long size(Map<String, String> properties, String key, long usual) {
    Long size = Longs.tryParse(properties.getOrDefault(key, "").strip());
    return size == null || size <= 0 ? usual : size;
  }
}
