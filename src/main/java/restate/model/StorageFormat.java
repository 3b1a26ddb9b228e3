package restate.model;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The formats in which a table can be created. */
public enum StorageFormat {
  ORC,
  PARQUET,
  TEXTFILE;

  /** Returns ORC or Parquet, if this is the name of the class with which Hive reads one of them. */
  public static Optional<StorageFormat> ofColumnarInput(String className) {
    return Stream.of(ORC, PARQUET)
        .filter(one -> className.toUpperCase(Locale.ROOT).contains("." + one + "."))
        .findFirst();
  }
}
