package restate.rows.folder;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.format.record.RawRecord;
import restate.model.FieldMapping;
import restate.model.ReadSpec;
import restate.rows.step.RawValues;

/**
 * Tells which columns of a file without field names come from its folders, and so take no position.
 * Hive leaves a partition's key out of the rows, while other producers repeat it there.
 */
final class FolderPositions {
  private FolderPositions() {}

  /**
   * Returns a read spec that takes rows with any number of the fields, to see how wide they are.
   */
  static ReadSpec anyWidth(ReadSpec readSpec) {
    List<Integer> widths = IntStream.range(1, readSpec.positionalFields().size()).boxed().toList();
    return readSpec.withFields(widths, readSpec.mapping());
  }

  /** Returns those of the folders whose keys have no position in these rows. */
  static FolderFields outside(List<RawRecord> sample, FolderFields folders, ReadSpec readSpec) {
    List<String> fields = readSpec.positionalFields();
    int width =
        sample.stream()
            .collect(groupingBy(row -> row.values().size(), TreeMap::new, Collectors.counting()))
            .descendingMap()
            .entrySet()
            .stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .orElse(fields.size());
    long candidates = fields.stream().filter(field -> keyOf(field, folders).isPresent()).count();
    boolean lacksAll =
        width + candidates <= fields.size() && !readSpec.olderWidths().contains(width);
    List<String> inRows = new ArrayList<>();
    int missing = fields.size() - width;
    for (String field : fields) {
      Optional<String> key = keyOf(field, folders);
      if (missing > 0
          && key.isPresent()
          && (lacksAll || !resembles(sample, inRows.size(), folders.values().get(key.get())))) {
        missing--;
      } else {
        inRows.add(field);
      }
    }
    return folders.besides(inRows);
  }

  /** Returns the read spec for a file's own rows, in which these folders' keys take no position. */
  static ReadSpec without(FolderFields folders, ReadSpec readSpec) {
    FieldMapping mapping = readSpec.mapping();
    Predicate<String> inRows = path -> keyOf(path, folders).isEmpty();
    Map<String, FieldMapping.Source> sources = new HashMap<>(mapping.sources());
    for (String column : readSpec.names()) {
      List<String> paths = mapping.pathsOf(column);
      List<String> kept = paths.stream().filter(inRows).toList();
      if (mapping.kindOf(column) == FieldMapping.Kind.JOIN && !kept.isEmpty()) {
        sources.put(column, new FieldMapping.Source(FieldMapping.Kind.JOIN, kept));
      } else if (!paths.isEmpty() && !inRows.test(paths.get(0))) {
        sources.put(column, new FieldMapping.Source(FieldMapping.Kind.FROM, List.of()));
      }
    }
    List<String> fields = readSpec.positionalFields();
    List<Integer> widths =
        readSpec.olderWidths().stream()
            .map(width -> (int) fields.stream().limit(width).filter(inRows).count())
            .toList();
    return readSpec.withFields(widths, mapping.withSources(sources));
  }

  private static Optional<String> keyOf(String field, FolderFields folders) {
    return folders.keys().stream().filter(key -> FolderFields.isSame(field, key)).findFirst();
  }

  /** Returns true if a row has the folder's value at this position, apart from its digits. */
  private static boolean resembles(List<RawRecord> sample, int position, @Nullable String value) {
    return sample.stream()
        .filter(row -> position < row.values().size())
        .anyMatch(row -> shape(row.values().get(position)).equals(shape(value)));
  }

  private static String shape(@Nullable Object value) {
    return value == null ? "" : RawValues.text(value).replaceAll("[0-9]+", "0");
  }
}
