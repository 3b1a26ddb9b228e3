package restate.engines;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.stream.Stream;

/** The layouts, routes, formats and partition keys of the tables that other engines read. */
enum Storage {
  STAGED_ORC("stored-as: orc"),
  STAGED_PARQUET(
      "stored-as: parquet", new Key("dt", "yyyyMMdd", "int"), new Key("country", "", "string")),
  DIRECT_ORC("route: direct\nstored-as: orc"),
  DIRECT_PARQUET("route: direct\nstored-as: parquet"),
  FILES_PARQUET(
      "layout: files\nstored-as: parquet",
      new Key("dt", "yyyy-MM-dd", "string"),
      new Key("hr", "HH", "string"),
      new Key("country", "", "string")),
  FILES_ORC(
      "layout: files\nstored-as: orc",
      new Key("country", "", "string"),
      new Key("dt", "yyyy-MM-dd", "date"),
      new Key("hr", "HH", "int")),
  FILES_WITHOUT_TIME_KEYS("layout: files\nstored-as: parquet", new Key("country", "", "string")),
  /** It is not compacted, so that it keeps the files that list its deleted rows. */
  ACID("layout: acid"),
  ACID_COMPACTED("layout: acid");

  /** A partition key. Its pattern is empty if it is a column. */
  record Key(String name, String pattern, String type) {
    boolean isTime() {
      return !pattern.isEmpty();
    }

    private String yaml() {
      return isTime() ? "{name: " + name + ", time: " + pattern + ", type: " + type + "}" : name;
    }
  }

  private final String settings;

  @SuppressWarnings("ImmutableEnumChecker") // Key is a record of strings.
  private final ImmutableList<Key> ownKeys;

  Storage(String settings, Key... ownKeys) {
    this.settings = settings;
    this.ownKeys = ImmutableList.copyOf(ownKeys);
  }

  static Stream<Storage> parquet() {
    return Stream.of(values()).filter(Storage::isParquet);
  }

  boolean isParquet() {
    return settings.contains("parquet");
  }

  boolean isAcid() {
    return settings.contains("acid");
  }

  String yaml() {
    return ownKeys.isEmpty()
        ? settings
        : ownKeys.stream()
            .map(Key::yaml)
            .collect(joining(", ", settings + "\npartition-by: [", "]"));
  }

  List<Key> timeKeys() {
    return ownKeys.isEmpty()
        ? List.of(
            new Key("event_year", "yyyy", "string"),
            new Key("event_month", "MM", "string"),
            new Key("event_day", "dd", "string"),
            new Key("event_hour", "HH", "string"))
        : ownKeys.stream().filter(Key::isTime).toList();
  }
}
