package restate.rows.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.base.Utf8;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.format.record.FieldNames;
import restate.model.FieldMapping;
import restate.model.ReadSpec;
import restate.rows.field.DropFields;
import restate.rows.field.FieldPaths;

/**
 * The fields that a file's {@code key=value} folders give to each of its records.
 *
 * @param values each key's value, from the outermost folder to the innermost
 */
public record FolderFields(Map<String, @Nullable String> values) {
  public static final FolderFields NONE = new FolderFields(Map.of());

  private static final Pattern FOLDER = Pattern.compile("(?<![^/])([\\p{L}_%][^/=]*+)=([^/=]++)/");
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
  private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";

  private static final Pattern DATE =
      Pattern.compile("(?:19|20)[0-9]{2}[-_.]?[01][0-9][-_.]?[0-3][0-9][-_.:+ TZ0-9]*");
  private static final Pattern DIGITS = Pattern.compile("[0-9][-_.:+ TZ0-9]*");
  private static final Pattern DATE_KEY =
      Pattern.compile("dt|ds|date|datehour|datetime|ymdh?|y|yy|yyyy|.*year");
  private static final Pattern UNIT_KEY =
      Pattern.compile(
          "(?:.*[-_ ])?(?:year|month|day|hour|minute)|yr|mon?|mm|dd|hr|hh|min|[mdh]|time|ts");

  /**
   * Returns the fields of the folders in a path below landing. Of two with one key, the inner
   * stands.
   */
  public static FolderFields of(String path) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (Matcher folder = FOLDER.matcher(path); folder.find(); ) {
      String key = unescape(folder.group(1));
      values.keySet().removeIf(outer -> isSame(outer, key));
      values.put(key, folder.group(2).equals(HIVE_NULL) ? null : unescape(folder.group(2)));
    }
    return new FolderFields(values);
  }

  /** Returns a path with {@code ***} for the value of each folder that is masked or ignored. */
  public static String withoutHidden(String path, ReadSpec readSpec) {
    return FOLDER
        .matcher(path)
        .replaceAll(
            folder -> {
              boolean hidden = isHidden(unescape(folder.group(1)), readSpec);
              return Matcher.quoteReplacement(hidden ? folder.group(1) + "=***/" : folder.group());
            });
  }

  private static boolean isHidden(String key, ReadSpec readSpec) {
    return readSpec.hiddenPaths().stream().anyMatch(hidden -> isSame(hidden, key));
  }

  static boolean isSame(String field, String key) {
    return FieldNames.essence(field).equals(FieldNames.essence(key));
  }

  /**
   * Returns true if the same record would be another event below those folders. One that is merely
   * filed under another time is the same.
   */
  public boolean givesOtherRowsThan(FolderFields other, ReadSpec readSpec) {
    return !identifying(readSpec).equals(other.identifying(readSpec));
  }

  /** Returns true if those folders have another value for one of the fields. */
  public boolean differsIn(List<String> fields, FolderFields other) {
    Predicate<String> wanted = key -> fields.stream().anyMatch(field -> isSame(field, key));
    return !only(wanted).equals(other.only(wanted));
  }

  private FolderFields identifying(ReadSpec readSpec) {
    List<String> timePaths = readSpec.mapping().pathsBehind(readSpec.eventTime());
    return only(
        key ->
            isRead(key, readSpec)
                && (!isTime(key) || timePaths.stream().anyMatch(path -> isSame(path, key))));
  }

  /**
   * Returns true if a column or a rule reads the key. A folder that files the data by time stays
   * out of {@code $rest}. It gives the event time only through {@code from} or {@code join}, or a
   * record that lacks its time would get the folder's.
   */
  boolean isRead(String key, ReadSpec readSpec) {
    Map<String, FieldMapping.Source> sources = readSpec.mapping().sources();
    List<String> plain =
        readSpec.names().stream().filter(name -> !sources.containsKey(name)).toList();
    int column = new FieldNames(plain).columnOf(key);
    if (column >= 0) {
      return !isTime(key) || !plain.get(column).equals(readSpec.eventTime());
    }
    boolean takesAny = readSpec.mapping().hasRest() || readSpec.read().addsColumns();
    return (takesAny && !isTime(key) && !isHidden(key, readSpec))
        || new DropFields(readSpec).reads(key)
        || sources.values().stream()
            .flatMap(source -> source.paths().stream())
            .anyMatch(path -> FieldPaths.leadsTo(key, path));
  }

  List<String> keys() {
    return List.copyOf(values.keySet());
  }

  FolderFields only(Predicate<String> keys) {
    Map<String, @Nullable String> kept = new LinkedHashMap<>(values);
    kept.keySet().removeIf(keys.negate());
    return new FolderFields(kept);
  }

  /** Leaves out the folders that file the data by time, except those that have a whole date. */
  public FolderFields withoutTimesButDates() {
    return only(key -> !isTime(key) || DATE.matcher(text(key)).matches());
  }

  public FolderFields withoutTimes() {
    return only(key -> !isTime(key));
  }

  /** Leaves out the keys that match one of a record's own fields, since the record knows best. */
  FolderFields besides(Collection<String> ownFields) {
    Set<String> own = ownFields.stream().map(FieldNames::essence).collect(toSet());
    return only(key -> !own.contains(FieldNames.essence(key)));
  }

  /**
   * Returns true if the folder only files the data by time, as {@code dt=2024-03-05} and {@code
   * hr=10} do. A date under another key does so unless an earlier or a plainer folder has the date.
   */
  boolean isTime(String key) {
    return hasDigitsUnder(DATE_KEY, key)
        || hasDigitsUnder(UNIT_KEY, key)
        || (keys().stream().noneMatch(other -> hasDigitsUnder(DATE_KEY, other))
            && keys().stream()
                .filter(other -> DATE.matcher(text(other)).matches())
                .limit(1)
                .anyMatch(key::equals));
  }

  private boolean hasDigitsUnder(Pattern keys, String key) {
    return keys.matcher(Ascii.toLowerCase(key)).matches() && DIGITS.matcher(text(key)).matches();
  }

  private String text(String key) {
    return Strings.nullToEmpty(values.get(key));
  }

  /** Hive escapes single characters, and Arrow and DuckDB escape the bytes of UTF-8. */
  private static String unescape(String text) {
    return ESCAPES
        .matcher(text)
        .replaceAll(
            escapes -> {
              byte[] bytes = HexFormat.of().withPrefix("%").parseHex(escapes.group());
              Charset charset = Utf8.isWellFormed(bytes) ? UTF_8 : StandardCharsets.ISO_8859_1;
              return Matcher.quoteReplacement(new String(bytes, charset));
            });
  }
}
