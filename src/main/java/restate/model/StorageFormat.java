package restate.model;

/** The formats in which a table can be created. */
public enum StorageFormat {
  ORC,
  PARQUET,
  TEXTFILE
}
