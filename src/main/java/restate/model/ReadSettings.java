package restate.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * The keys of {@code source} that say how bytes are read. A null setting is detected for each file.
 *
 * @param timeFormat {@code epoch-seconds}, {@code epoch-millis} or a java.time pattern
 * @param quotes whether a field that starts with a double quote is a quoted field
 * @param schemas the folder that {@code kafka.schemas} names
 * @param linePattern a regular expression with named groups, or {@code combined}
 * @param records the path of the array that holds a JSON document's records
 * @param maxExpansion how many times its size a compressed file may hold, or null for the default
 * @param namedBranches whether a union keeps its branch's name where no column says if it should.
 *     This is no key: it is false in a table that has read files without those names.
 * @param localTimes null for a file that was stored before zones' names and periods placed times,
 *     and that must give the same rows again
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
    @Omittable @Nullable String schemas,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean backslashEscapes,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String linePattern,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String records,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ProtobufSchema protobuf,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer maxExpansion,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean namedBranches,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable LocalTimeRules localTimes) {
  public static final ReadSettings DETECTED = of(Format.AUTO, null, null);

  /** Returns settings that detect everything but what is given here. */
  public static ReadSettings of(
      Format format, @Nullable String encoding, @Nullable Character decimalMark) {
    return new ReadSettings(
        format,
        null,
        null,
        null,
        null,
        encoding,
        null,
        decimalMark,
        false,
        null,
        false,
        null,
        null,
        null,
        null,
        true,
        null);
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
    return copy(false, ignoreExtraColumns, schemas, namedBranches, localTimes);
  }

  public ReadSettings withSchemas(String folder) {
    return copy(header, ignoreExtraColumns, folder, namedBranches, localTimes);
  }

  public ReadSettings ignoringExtraColumns() {
    return copy(header, true, schemas, namedBranches, localTimes);
  }

  public ReadSettings withoutNamedBranches() {
    return copy(header, ignoreExtraColumns, schemas, false, localTimes);
  }

  public ReadSettings withoutLocalTimes() {
    return copy(header, ignoreExtraColumns, schemas, namedBranches, null);
  }

  private ReadSettings copy(
      @Nullable Boolean hasHeader,
      boolean ignoresExtra,
      @Nullable String schemaFolder,
      boolean namesBranches,
      @Nullable LocalTimeRules rules) {
    return new ReadSettings(
        format,
        timeFormat,
        delimiter,
        hasHeader,
        quotes,
        encoding,
        nullMarker,
        decimalMark,
        ignoresExtra,
        schemaFolder,
        backslashEscapes,
        linePattern,
        records,
        protobuf,
        maxExpansion,
        namesBranches,
        rules);
  }

  /** The format of a file after decompression. */
  public enum Format {
    AUTO,
    DELIMITED,
    JSONL,
    AVRO,
    PARQUET,
    ORC,
    SEQUENCEFILE,
    W3C,
    REGEX,
    PROTOBUF;

    /** Returns true if a binary value is held as bytes, and not spelled in Base64. */
    public boolean isBinary() {
      return this == AVRO || this == PARQUET || this == ORC || this == PROTOBUF;
    }

    /** Returns true if the format does not say which values are numbers and which are text. */
    public boolean isUntyped() {
      return this == DELIMITED || this == W3C || this == REGEX;
    }
  }
}
