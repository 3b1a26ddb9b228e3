package restate.model;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * The keys of {@code source} that say how bytes are read. A null setting is detected for each file.
 *
 * @param timeFormat {@code epoch-seconds}, {@code epoch-millis} or a java.time pattern
 * @param quotes whether a field that starts with a double quote is a quoted field
 * @param schemas the folder that {@code kafka.schemas} names
 */
public record ReadSettings(
    Format format,
    @Nullable String timeFormat,
    @Nullable Character delimiter,
    @Nullable Boolean header,
    @Nullable Boolean quotes,
    @Nullable String encoding,
    @Nullable String nullMarker,
    @Nullable Character decimalMark,
    boolean ignoreExtraColumns,
    @Omittable @Nullable String schemas) {

  public static final ReadSettings DETECTED = detectedBut(null);

  public static ReadSettings detectedBut(@Nullable String encoding) {
    return new ReadSettings(Format.AUTO, null, null, null, null, encoding, null, null, false, null);
  }

  /** Returns an encoding's canonical name, or throws an {@link IllegalArgumentException}. */
  public static String encodingNamed(String text) {
    try {
      return Charset.forName(text).name();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "use a name that Java knows, such as UTF-8 or windows-1251", e);
    }
  }

  public ReadSettings withoutHeader() {
    return new ReadSettings(
        format,
        timeFormat,
        delimiter,
        false,
        quotes,
        encoding,
        nullMarker,
        decimalMark,
        ignoreExtraColumns,
        schemas);
  }

  /** The format of a file after decompression. */
  public enum Format {
    AUTO,
    DELIMITED,
    JSONL,
    AVRO,
    PARQUET;

    public boolean isBinary() {
      return this == AVRO || this == PARQUET;
    }
  }
}
