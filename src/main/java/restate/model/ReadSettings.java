package restate.model;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * The keys of {@code source} that say how bytes are read. Null means that each file settles it.
 *
 * @param timeFormat {@code epoch-seconds}, {@code epoch-millis} or a java.time pattern
 * @param quotes whether a field that starts with a double quote is a quoted one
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

  /**
   * Java's own name for an encoding; an {@link IllegalArgumentException} says why there is none.
   */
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

  /** What a file is, once it is decompressed. */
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
