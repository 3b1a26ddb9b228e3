package restate.config;

import static java.util.Objects.requireNonNull;
import static restate.config.ColumnKeys.COLUMN;
import static restate.config.ColumnKeys.FROM;
import static restate.config.ColumnKeys.IGNORE_FIELDS;
import static restate.config.ColumnKeys.JOIN;
import static restate.config.ColumnKeys.MASK;
import static restate.config.ColumnKeys.STORED;
import static restate.config.ColumnKeys.TYPE;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.FieldMapping;
import restate.model.FieldMapping.Kind;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.PartitionKeys;

/**
 * The {@code columns} section: each column's type, where its value comes from, and whether it is
 * stored.
 */
record ColumnsSection(List<Column> columns, FieldMapping mapping, List<String> masked) {
  private static final int MASK_LENGTH = 64;
  private static final Map<String, Kind> BUILT_IN =
      Map.of("$file", Kind.FILE, "$line", Kind.LINE, "$rest", Kind.REST);

  static ColumnsSection read(YamlSection root, Grain grain, String eventTime) {
    Map<String, YamlSection> masked = new LinkedHashMap<>();
    YamlSection section = COLUMN.parent(root);
    Map<String, Column> columns = new LinkedHashMap<>();
    Map<String, FieldMapping.Source> sources = new HashMap<>();
    List<String> unstored = new ArrayList<>();
    boolean hasUsualKeys =
        !PartitionBySection.KEY.isSet(root)
            && TableKeys.LAYOUT.find(root).filter(LayoutName::hidesPartitions).isEmpty();
    for (String name : section.keys()) {
      Function<ColumnType, Column> named = type -> new Column(name, type);
      YamlSection details = section.isSection(name) ? section.section(name) : YamlSection.empty();
      Column column =
          (section.isSection(name)
                  ? TYPE.find(details, named)
                  : COLUMN.named(name).find(section, named))
              .orElseThrow(() -> section.error(name, "column " + name + " needs a type."));
      boolean isStored = isStored(details, column, eventTime);
      if (column.name().equals(PartitionKeys.PROCESS_TIME)
          || (hasUsualKeys && isStored && PartitionKeys.of(grain).contains(column.name()))) {
        throw section.error(name, name + " is a partition key. Give the column another name.");
      }

      if (columns.put(column.name(), column) != null) {
        throw section.error(name, "column " + name + " is there twice; names ignore case.");
      }
      if (!isStored) {
        unstored.add(column.name());
      }
      source(details, column).ifPresent(found -> sources.put(column.name(), found));
      MASK.find(details).ifPresent(mask -> masked.put(column.name(), details));
    }
    FormulaKeys.ofColumns(section, List.copyOf(columns.values()))
        .forEach((name, formula) -> sources.put(name, FieldMapping.Source.computedBy(formula)));

    FieldMapping mapping = new FieldMapping(sources, IGNORE_FIELDS.list(root), unstored);
    for (String column : columns.keySet()) {
      for (String ignored : mapping.ignored()) {
        if (mapping.pathsOf(column).contains(ignored)) {
          throw IGNORE_FIELDS.error(
              root,
              "source.ignore-fields has "
                  + ignored
                  + ", which the column "
                  + column
                  + " reads. Take out one of the two.");
        }
      }
    }
    Set<String> clear = new LinkedHashSet<>(columns.keySet());
    masked.keySet().forEach(name -> clear.removeAll(mapping.behindMaskOf(name)));
    masked.forEach(
        (name, keys) ->
            checkMask(keys, requireNonNull(columns.get(name)), mapping, clear, eventTime));
    masked.forEach((name, keys) -> checkComputedMask(keys, name, mapping, masked.keySet()));
    return new ColumnsSection(List.copyOf(columns.values()), mapping, List.copyOf(masked.keySet()));
  }

  /** Returns the columns that the table has. */
  List<Column> stored() {
    return columns.stream().filter(column -> mapping.isStored(column.name())).toList();
  }

  /** Returns the other columns, by their positions among all. */
  SortedMap<Integer, Column> unstored() {
    SortedMap<Integer, Column> found = new TreeMap<>();
    for (int at = 0; at < columns.size(); at++) {
      if (!mapping.isStored(columns.get(at).name())) {
        found.put(at, columns.get(at));
      }
    }
    return found;
  }

  /** Throws an {@link IllegalArgumentException} if this names a column that is not stored. */
  String requireStored(String name) {
    if (!mapping.isStored(name.toLowerCase(Locale.ROOT))) {
      throw new IllegalArgumentException(
          "that column has stored: false. Store it, or name a column that is computed from it");
    }
    return name;
  }

  private static boolean isStored(YamlSection keys, Column column, String eventTime) {
    boolean stored = STORED.get(keys);
    if (!stored && column.name().equals(eventTime)) {
      throw STORED.error(keys, eventTime + " is the event time, which must be stored.");
    }
    return stored;
  }

  private static void checkComputedMask(
      YamlSection keys, String name, FieldMapping mapping, Set<String> masked) {
    if (mapping.behindMaskOf(name).stream().anyMatch(mapping::isRest)) {
      throw MASK.error(
          keys,
          name
              + " is computed from $rest, whose fields a reject would show. Read the field with a column of its own.");
    }
    if (mapping.isComputed(name)
        && mapping.maskedPathsOf(name).isEmpty()
        && mapping.lineageOf(name).stream().skip(1).noneMatch(masked::contains)) {
      throw MASK.error(
          keys,
          "the table would show all that "
              + name
              + " is computed from, so its mask hides nothing. Give the column with the secret stored: false.");
    }
  }

  private static void checkMask(
      YamlSection keys, Column column, FieldMapping mapping, Set<String> clear, String eventTime) {
    List<String> paths = mapping.maskedPathsOf(column.name());
    if (!column.type().isText()
        || (column.type().size() > 0 && column.type().size() < MASK_LENGTH)) {
      throw MASK.error(
          keys,
          "a mask is "
              + MASK_LENGTH
              + " characters of text, so "
              + column.name()
              + " must be a string.");
    }
    if ((paths.isEmpty() && !mapping.isComputed(column.name()))
        || column.name().equals(eventTime)) {
      throw MASK.error(keys, "the event time, $file, $line and $rest cannot be masked.");
    }
    for (String other : clear) {
      if (mapping.pathsOf(other).stream().anyMatch(path -> isWithin(path, paths))) {
        throw MASK.error(
            keys,
            other
                + " reads the field that "
                + column.name()
                + " masks, and would show it. Mask both, or take one out.");
      }
    }
  }

  /** Returns true if a path leads to one of these fields, or into one. */
  private static boolean isWithin(String path, List<String> fields) {
    return fields.stream()
        .anyMatch(field -> (path + ".").regionMatches(true, 0, field + ".", 0, field.length() + 1));
  }

  private static Optional<FieldMapping.Source> source(YamlSection keys, Column column) {
    List<String> from = FROM.list(keys);
    List<String> join = JOIN.list(keys);
    if (JOIN.isSet(keys) && (FROM.isSet(keys) || join.size() < 2)) {
      throw JOIN.error(keys, "join needs two or more fields, and cannot go with from.");
    }
    if (!join.isEmpty()) {
      return Optional.of(fields(keys, JOIN, Kind.JOIN, join));
    }
    Kind builtIn = from.size() == 1 ? BUILT_IN.get(from.get(0)) : null;
    if (builtIn == null) {
      return FROM.isSet(keys) ? Optional.of(fields(keys, FROM, Kind.FROM, from)) : Optional.empty();
    }
    checkType(keys, from.get(0), builtIn, column.type());
    return Optional.of(new FieldMapping.Source(builtIn, List.of()));
  }

  private static void checkType(YamlSection keys, String name, Kind builtIn, ColumnType type) {
    boolean fits =
        type.isText()
            || (builtIn == Kind.FILE && type.isTime())
            || (builtIn == Kind.LINE && type.isNumber())
            || (builtIn == Kind.REST && type.equals(ColumnType.parse("map<string,string>")));
    if (!fits) {
      throw FROM.error(
          keys,
          name
              + " does not fit the type "
              + type
              + ". Use string"
              + (builtIn == Kind.LINE
                  ? " or bigint."
                  : builtIn == Kind.FILE ? " or timestamp." : "."));
    }
  }

  private static FieldMapping.Source fields(
      YamlSection keys, Key key, Kind kind, List<String> paths) {
    if (paths.isEmpty() || paths.stream().anyMatch(BUILT_IN::containsKey)) {
      throw key.error(
          keys,
          key.name()
              + " needs names of fields. $file, $line and $rest can only stand alone, after from.");
    }
    return new FieldMapping.Source(kind, paths);
  }
}
