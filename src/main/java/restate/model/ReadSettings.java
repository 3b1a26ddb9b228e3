package restate.model;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The keys of {@code source} that say how bytes are read. A null setting is detected for each file.
 *
 * @param format the name of a format, or {@code auto}
 * @param timeFormat {@code epoch-seconds}, {@code epoch-millis} or a java.time pattern
 * @param quotes whether a field that starts with a double quote is a quoted field
 * @param schemas the folder that {@code kafka.schemas} names
 * @param options the values of the format's own keys, which are stored beside the other keys
 * @param maxExpansion how many times its size a compressed file may hold, or null for the default
 * @param namedBranches whether a union keeps its branch's name where no column says if it should.
 *     This is no key: it is false in a table that has read files without those names.
 * @param localTimes null for a file that was stored before zones' names and periods placed times,
 *     and that must give the same rows again
 * @param addsColumns whether a load makes a column for a new field. A record with such a field is
 *     still a reject, which is how the load learns of it.
 * @param envelopeFields whether the fields around {@code source.records} are fields of the records.
 *     This is no key: it is false for a configuration that has read files without them.
 */
public record ReadSettings(
    String format,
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
    @Omittable @JsonAnyGetter @JsonAnySetter Map<String, Object> options,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer maxExpansion,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean namedBranches,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable LocalTimeRules localTimes,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean addsColumns,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean envelopeFields) {
  private static final ObjectMapper PLAIN_JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
  public static final String AUTO = "auto";
  public static final int USUAL_MAX_EXPANSION = 500;
  public static final ReadSettings DETECTED = of(AUTO, null, null);

  /** The settings of rows that have been copied out of the table. No configuration gives these. */
  public static final ReadSettings RECOVERED = of("jsonl", "UTF-8", '.');

  /** Returns settings that detect everything but what is given here. */
  public static ReadSettings of(
      String format, @Nullable String encoding, @Nullable Character decimalMark) {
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
        Map.of(),
        null,
        true,
        null,
        false,
        false);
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

  /** Returns a format's own key with its value, as {@link #options} has them. */
  public static Map<String, Object> optionOf(String key, Object value) {
    return Map.of(storedName(key), PLAIN_JSON.convertValue(value, Object.class));
  }

  /** Returns the value of a format's own key, if that is set. */
  public <T> Optional<T> option(String key, Class<T> type) {
    return Optional.ofNullable(options.get(storedName(key)))
        .map(value -> PLAIN_JSON.convertValue(value, type));
  }

  private static String storedName(String key) {
    return key.replace('-', '_');
  }

  /**
   * Returns false for a file that release 0.2.0 or earlier loaded. A value or a width that was a
   * reject then must stay one, for the file to give the same rows again.
   */
  public boolean readsAllForms() {
    return localTimes != null;
  }

  public boolean detectsFormat() {
    return format.equals(AUTO);
  }

  /** Returns true unless the settings name another format than this one. */
  public boolean allows(String name) {
    return detectsFormat() || format.equals(name);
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

  public ReadSettings withoutEnvelopeFields() {
    return new ReadSettings(
        format,
        timeFormat,
        delimiter,
        header,
        quotes,
        encoding,
        nullMarker,
        decimalMark,
        ignoreExtraColumns,
        schemas,
        backslashEscapes,
        options,
        maxExpansion,
        namedBranches,
        localTimes,
        addsColumns,
        false);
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
        options,
        maxExpansion,
        namesBranches,
        rules,
        addsColumns,
        envelopeFields);
  }
}
