package restate.command.init;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.input.BadFileException;
import restate.input.FieldNames;
import restate.input.InputFile;
import restate.input.InputFormats;
import restate.input.RawRecord;
import restate.input.RawRecordReader;
import restate.input.ReadHints;
import restate.input.values.TypeInference;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.storage.FileEntry;

/** The fields of a sample file, with types that also suit the files beside it. */
final class FileSample {
  private static final int MOST_FILES = 200;
  private static final int MOST_RECORDS_PER_NEIGHBOUR = 50_000;
  private static final int MOST_RECORDS = 500_000;
  private static final int MOST_COLUMNS = 2_000;

  private final ReadSpec readSpec;
  private final boolean encodingGiven;
  private final Map<String, TypeInference> fields = new LinkedHashMap<>();
  private final Map<String, String> columns = new HashMap<>();
  private String format = "";
  private @Nullable String undecodable;
  private boolean named;
  private boolean nameless;
  private int files;
  private int records;

  FileSample(
      FileEntry file, List<FileEntry> neighbours, String eventTime, Optional<String> encoding) {
    this.encodingGiven = encoding.isPresent();
    this.readSpec =
        new ReadSpec(
            List.of(),
            List.of(),
            eventTime,
            ZoneOffset.UTC,
            ReadSettings.detectedBut(encoding.orElse(null)));
    try {
      read(file, true);
    } catch (BadFileException e) {
      throw new Failure(
          ErrorCode.INPUT_REFUSED,
          Wording.printable(file.name())
              + ": "
              + e.getMessage()
              + "."
              + (String.valueOf(e.getMessage()).contains("source.encoding")
                  ? "\nTo have init write that key: restate init --encoding NAME, such as windows-1252"
                  : ""),
          e);
    }
    if (fields.isEmpty() || fields.size() > MOST_COLUMNS) {
      throw new Failure(
          ErrorCode.INPUT_REFUSED,
          Wording.printable(file.name())
              + " has "
              + Wording.count(fields.size(), "field")
              + ". Choose a sample with 1 to "
              + Wording.number(MOST_COLUMNS)
              + ".");
    }
    for (FileEntry neighbour : Iterables.limit(neighbours, MOST_FILES)) {
      try {
        if (records < MOST_RECORDS) {
          read(neighbour, false);
        }
      } catch (BadFileException e) {
        LoggerFactory.getLogger(FileSample.class)
            .debug("Not used as a sample: {}", neighbour.name(), e);
      }
    }
  }

  /** By column name, in file order. */
  Map<String, TypeInference> fields() {
    return fields;
  }

  boolean isNamed() {
    return named;
  }

  /** Whether a field has no name that a column could take. */
  boolean hasNamelessField() {
    return nameless;
  }

  /** The first line of any file that is not in the encoding. */
  Optional<String> undecodable() {
    return Optional.ofNullable(undecodable);
  }

  String describe() {
    return format
        + "; types from "
        + Wording.count(records, "record")
        + " in "
        + Wording.count(files, "file");
  }

  private void read(FileEntry file, boolean first) {
    try (RawRecordReader reader = InputFormats.open(InputFile.of(file, ReadHints.NONE), readSpec)) {
      if (first && reader.names().isPresent()) {
        named = true;
        List<String> names = reader.names().get();
        names.forEach(name -> field(name, names, true));
      }
      int count = 0;
      for (RawRecord record;
          count < (first ? MOST_RECORDS : MOST_RECORDS_PER_NEIGHBOUR)
              && (record = reader.next()) != null;
          count++) {
        if (record.isUndecodable()) {
          noteUndecodable(file, record.line(), first);
        }
        named |= first && record.names() != null;
        boolean alike =
            record.names() != null
                ? named
                : !named && (first || record.values().size() == fields.size());
        if (alike && record.problem() == null) {
          see(
              record,
              first || reader.names().isEmpty(),
              reader.format() == ReadSettings.Format.DELIMITED);
        }
      }
      format = first ? reader.describe() : format;
      records += count;
      files++;
    }
  }

  private void noteUndecodable(FileEntry file, long line, boolean first) {
    if (first && !encodingGiven) {
      throw new BadFileException(
          "line " + line + " is not UTF-8, so the table needs source.encoding");
    }
    if (undecodable == null) {
      undecodable = file.name() + ", line " + line;
    }
  }

  private void see(RawRecord record, boolean mayAdd, boolean cells) {
    List<String> names = record.names();
    for (int i = 0; i < record.values().size(); i++) {
      TypeInference guess =
          names == null
              ? field("column_" + (i + 1), List.of(), mayAdd)
              : field(names.get(i), names, mayAdd);
      if (guess != null && cells) {
        guess.seeCell(record.values().get(i));
      } else if (guess != null) {
        guess.see(record.values().get(i));
      }
    }
  }

  @CanIgnoreReturnValue
  private @Nullable TypeInference field(String name, List<String> siblings, boolean mayAdd) {
    String column = columns.computeIfAbsent(name, key -> columnFor(key, siblings));
    nameless |= mayAdd && column.isEmpty();
    if (mayAdd && !column.isEmpty() && fields.size() <= MOST_COLUMNS) {
      fields.computeIfAbsent(column, key -> new TypeInference());
    }
    return fields.get(column);
  }

  /** A name that Hive takes, and that the field still matches, since only punctuation changes. */
  private String columnFor(String field, List<String> siblings) {
    String exact = field.strip().toLowerCase(Locale.ROOT);
    FieldNames own = new FieldNames(List.of(exact));
    if (siblings.stream().filter(other -> own.columnOf(other) == 0).count() > 1
        && !exact.isEmpty()) {
      // Such as id and _id, which only their exact names tell apart.
      return exact;
    }
    List<String> known = List.copyOf(fields.keySet());
    int position = new FieldNames(known).columnOf(field);
    if (position >= 0) {
      return known.get(position);
    }
    String name = exact.replaceAll("[^\\p{L}\\p{M}\\p{N}]+", "_").replaceAll("^_|_$", "");
    return PartitionKeys.of(Grain.HOUR).contains(name) ? name + "_" : name;
  }
}
