package restate.command.init;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.Format;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.record.BadFileException;
import restate.format.record.FieldNames;
import restate.format.record.JsonValues;
import restate.format.record.RawRecord;
import restate.format.record.TypedValue;
import restate.format.record.WrappedValues;
import restate.model.Dialect;
import restate.model.ReadSpec;
import restate.rows.MappedRecordReader;
import restate.rows.folder.FolderFields;
import restate.rows.infer.TypeInference;
import restate.storage.FileEntry;

/** What the first records of some files hold, when they are read with certain settings. */
final class FeedSample {
  static final int MOST_FIELDS = 2_000;

  private static final int KEPT_RECORDS = 1_000;
  private static final long KEPT_CHARACTERS = 8L << 20;
  private static final int KEPT_WITH_ESCAPES = 1 << 20;

  private final ReadSpec readSpec;
  private final Set<String> clashing;
  private final UnaryOperator<FolderFields> wantedFolders;
  private final Map<String, Field> fields = new LinkedHashMap<>();
  private final Map<String, List<Map<String, @Nullable Object>>> kept = new LinkedHashMap<>();
  private final Map<String, Dialect> dialects = new LinkedHashMap<>();
  private final Map<String, String> unreadable = new LinkedHashMap<>();
  private final Map<String, Long> undecodable = new LinkedHashMap<>();
  private final Set<String> newClashes = new HashSet<>();
  private final Set<String> withFields = new HashSet<>();

  private final StringBuilder withEscapes = new StringBuilder();
  private final Random random = new Random(0);
  private List<String> lastNames = List.of();
  private List<Field> lastFields = List.of();
  private @Nullable Boolean named;
  private String description = "";
  private long records;
  private long malformed;

  /**
   * A field. Spellings that differ only in case or punctuation are one field, unless a record has
   * two of them.
   */
  record Field(String name, TypeInference type) {}

  private FeedSample(
      ReadSpec readSpec, Set<String> clashing, UnaryOperator<FolderFields> wantedFolders) {
    this.readSpec = readSpec;
    this.wantedFolders = wantedFolders;
    this.clashing = clashing;
  }

  static FeedSample of(Map<String, FileEntry> files, ReadSpec readSpec, int mostRecords) {
    return of(files, readSpec, mostRecords, FolderFields::withoutTimes);
  }

  /** Samples the files, with those of their folders' fields that the function keeps. */
  static FeedSample of(
      Map<String, FileEntry> files,
      ReadSpec readSpec,
      int mostRecords,
      UnaryOperator<FolderFields> folders) {
    FeedSample sample = new FeedSample(readSpec, Set.of(), folders).readAll(files, mostRecords);
    return sample.newClashes.isEmpty()
        ? sample
        : new FeedSample(readSpec, sample.newClashes, folders).readAll(files, mostRecords);
  }

  List<Field> fields() {
    return List.copyOf(fields.values());
  }

  /** Returns some whole records of each file, with the names of {@link #fields}. */
  Map<String, List<Map<String, @Nullable Object>>> keptRecords() {
    return kept;
  }

  List<Map<String, @Nullable Object>> allKept() {
    return kept.values().stream().flatMap(List::stream).toList();
  }

  /** Returns the dialect of each file that had a record. */
  Collection<Dialect> dialects() {
    return dialects.values();
  }

  /** Returns the reason why each file that could not be read was refused. */
  Map<String, String> unreadable() {
    return unreadable;
  }

  /** Returns the first line of each file that is not in the encoding. */
  Map<String, Long> undecodable() {
    return undecodable;
  }

  /** Returns how the lines of each delimited file were split. */
  List<Dialect.Delimiting> delimitings() {
    return dialects().stream().flatMap(dialect -> Stream.ofNullable(dialect.delimiting())).toList();
  }

  /** Returns the first records of untyped text that have a backslash or a doubled quote. */
  String recordsWithEscapes() {
    return withEscapes.toString();
  }

  /** Returns true if this file has a header, a schema or a record. */
  boolean hasFields(String path) {
    return withFields.contains(path);
  }

  boolean isNamed() {
    return Boolean.TRUE.equals(named);
  }

  long records() {
    return records;
  }

  /** Returns the share of records that could not be split. A refused file counts as much as all. */
  double brokenShare() {
    return records == 0 ? 1 : (double) malformed / records + unreadable.size();
  }

  String describe() {
    return description
        + "; types from "
        + Wording.count(records, "record")
        + " in "
        + Wording.count(kept.size(), "file");
  }

  private FeedSample readAll(Map<String, FileEntry> files, int mostRecords) {
    int left = files.size();
    for (Map.Entry<String, FileEntry> file : files.entrySet()) {
      try {
        read(file.getKey(), file.getValue(), (mostRecords - records) / left--, files.size());
      } catch (BadFileException e) {
        unreadable.put(file.getKey(), String.valueOf(e.getMessage()));
      }
    }
    return this;
  }

  private void read(String path, FileEntry file, long most, int files) {
    List<Map<String, @Nullable Object>> chosen = new ArrayList<>();
    FolderFields folders = wantedFolders.apply(FolderFields.of(path));
    try (RawRecordReader reader =
        MappedRecordReader.open(InputFile.of(file, ReadHints.NONE), readSpec)) {
      reader.names().filter(names -> agrees(true)).ifPresent(this::resolve);
      long longest = 1;
      int count = 0;
      for (RawRecord record; count < most && (record = reader.next()) != null; count++) {
        Optional<Map<String, @Nullable Object>> values = see(path, record, reader.format());
        values.ifPresent(own -> seeFolders(folders, own));
        // This is reservoir sampling, which favours no part of the file.
        int slot = chosen.size() < KEPT_RECORDS / files ? chosen.size() : random.nextInt(count + 1);
        if (values.isPresent() && slot < KEPT_RECORDS / files) {
          longest = Math.max(longest, record.raw().get().length());
          if (slot < chosen.size()) {
            chosen.set(slot, unwrapped(values.get()));
          } else if (chosen.isEmpty() || longest * chosen.size() < KEPT_CHARACTERS / files) {
            chosen.add(unwrapped(values.get()));
          }
        }
      }
      if (dialects.isEmpty() && (count > 0 || description.isEmpty())) {
        description = reader.describe();
      }
      if (count > 0) {
        dialects.put(path, reader.dialect());
      }
      if (count > 0 || reader.names().isPresent()) {
        withFields.add(path);
      }
      kept.put(path, chosen);
    }
  }

  /** Replaces each object that stands for a time or a number, so that it counts as one value. */
  private static Map<String, @Nullable Object> unwrapped(Map<?, ?> fields) {
    Map<String, @Nullable Object> plain = new LinkedHashMap<>();
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      Object value = field.getValue();
      if (JsonValues.expand(value) instanceof Map<?, ?> inner) {
        TypedValue wrapped = WrappedValues.recognize(inner).orElse(null);
        value = wrapped == null ? unwrapped(inner) : wrapped;
      }
      plain.put(String.valueOf(field.getKey()), value);
    }
    return plain;
  }

  private Optional<Map<String, @Nullable Object>> see(
      String path, RawRecord record, Format format) {
    if (record.isDropped()) {
      return Optional.empty();
    }
    records++;
    if (record.isUndecodable()) {
      undecodable.putIfAbsent(path, record.line());
    }

    boolean untyped = format.has(Format.Trait.UNTYPED);
    if (untyped && withEscapes.length() < KEPT_WITH_ESCAPES) {
      String raw = record.raw().get();
      withEscapes.append(raw.contains("\\") || raw.contains("\"\"") ? raw + "\n" : "");
    }
    List<String> names = record.names();
    if (record.problem() != null || !agrees(names != null)) {
      malformed++;
      return Optional.empty();
    }
    resolve(
        names != null
            ? names
            : IntStream.rangeClosed(1, record.values().size())
                .mapToObj(at -> "column_" + at)
                .toList());
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < record.values().size(); i++) {
      Field field = lastFields.get(i);
      values.put(field.name(), record.values().get(i));
      if (untyped) {
        field.type().seeCell(record.values().get(i));
      } else {
        field.type().see(record.values().get(i));
      }
    }
    return Optional.of(values);
  }

  /** Adds the fields of a file's folders to a record that has no such fields of its own. */
  private void seeFolders(FolderFields folders, Map<String, @Nullable Object> values) {
    for (Map.Entry<String, @Nullable String> folder : folders.values().entrySet()) {
      String name = folder.getKey();
      String essence = FieldNames.essence(name);
      if (!clashing.contains(essence)) {
        Field field =
            fields.computeIfAbsent(essence, any -> new Field(name, new TypeInference(name)));
        if (!values.containsKey(field.name())) {
          values.put(field.name(), folder.getValue());
          field.type().seeCell(folder.getValue());
        }
      }
    }
  }

  /** The first record settles whether fields have names. */
  private boolean agrees(boolean hasNames) {
    named = Objects.requireNonNullElse(named, hasNames);
    return named == hasNames;
  }

  private void resolve(List<String> names) {
    if (names.equals(lastNames)) {
      return;
    }
    Set<String> keys = new HashSet<>();
    List<Field> found = new ArrayList<>();
    for (String name : MappedRecordReader.withoutBlanks(names)) {
      String essence = FieldNames.essence(name);
      String key = clashing.contains(essence) || essence.isEmpty() ? "=" + name : essence;
      if (!keys.add(key)) {
        newClashes.add(essence);
      }
      Field field = fields.getOrDefault(key, new Field(name, new TypeInference(name)));
      if (fields.size() <= MOST_FIELDS) {
        fields.put(key, field);
      }
      found.add(field);
    }
    lastNames = names;
    lastFields = found;
  }
}
