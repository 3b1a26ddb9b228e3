package restate.command.init;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import restate.format.csv.CsvFormat;
import restate.model.ColumnType;
import restate.rows.infer.TypeInference;

/** Finds out whether files without a header differ in width because columns were appended. */
final class FileWidths {
  private FileWidths() {}

  /** Allows the narrower files, unless their values show that they lack a column in the middle. */
  static SourceKeys addTo(SourceKeys keys, FeedSample sample) {
    if (sample.isNamed() || sample.delimitings().size() != sample.dialects().size()) {
      return keys;
    }
    SortedMap<Integer, Map<String, TypeInference>> byWidth = new TreeMap<>();
    for (Map<String, @Nullable Object> record : sample.allKept()) {
      Map<String, TypeInference> types =
          byWidth.computeIfAbsent(ownFields(record).size(), any -> new HashMap<>());
      ownFields(record)
          .forEach(
              field -> types.computeIfAbsent(field, TypeInference::new).seeCell(record.get(field)));
    }
    if (byWidth.size() < 2) {
      return keys;
    }
    Map<String, TypeInference> widest = byWidth.getOrDefault(byWidth.lastKey(), Map.of());
    boolean appended =
        byWidth.values().stream()
            .flatMap(types -> types.entrySet().stream())
            .allMatch(field -> areAlike(field.getValue(), widest.get(field.getKey())));
    return appended
        ? keys.guessed(
            CsvFormat.MIN_FIELDS,
            byWidth.firstKey(),
            "some files have only so many fields; check that they lack the last columns, and no others")
        : keys;
  }

  /** Leaves out the fields of folders. */
  private static List<String> ownFields(Map<String, @Nullable Object> record) {
    return record.keySet().stream().filter(field -> field.matches("column_[0-9]+")).toList();
  }

  private static boolean areAlike(TypeInference one, @Nullable TypeInference other) {
    if (other == null || one.doubt().isPresent() || other.doubt().isPresent()) {
      return true;
    }
    ColumnType type = one.type();
    return type.equals(other.type()) || (type.isNumber() && other.type().isNumber());
  }
}
