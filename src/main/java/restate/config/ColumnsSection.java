package restate.config;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.FieldMapping;
import restate.model.Grain;
import restate.model.PartitionKeys;

/** The {@code columns} section: each column's type, and where its value comes from. */
record ColumnsSection(List<Column> columns, FieldMapping mapping) {
  private static final Map<String, FieldMapping.Kind> BUILT_IN =
      Map.of(
          "$file",
          FieldMapping.Kind.FILE,
          "$line",
          FieldMapping.Kind.LINE,
          "$rest",
          FieldMapping.Kind.REST);

  static ColumnsSection read(YamlSection root, Grain grain) {
    YamlSection section = root.section("columns");
    Map<String, Column> columns = new LinkedHashMap<>();
    Map<String, FieldMapping.Source> sources = new HashMap<>();
    for (String name : section.keys()) {
      Function<String, Column> parser = type -> new Column(name, ColumnType.parse(type));
      Optional<YamlSection> details =
          section.isSection(name)
              ? Optional.of(section.section(name).allowing("type", "from", "join"))
              : Optional.empty();
      Column column =
          (details.isPresent() ? details.get().value("type", parser) : section.value(name, parser))
              .orElseThrow(() -> section.error(name, "column " + name + " needs a type."));
      if (PartitionKeys.of(grain).contains(column.name())) {
        throw section.error(name, name + " is a partition key. Give the column another name.");
      }
      if (columns.put(column.name(), column) != null) {
        throw section.error(name, "column " + name + " is there twice; Hive ignores case.");
      }
      details
          .flatMap(keys -> source(keys, column))
          .ifPresent(source -> sources.put(column.name(), source));
    }
    FieldMapping mapping =
        new FieldMapping(
            sources, root.section("source").list("ignore-fields", ColumnsSection::path));
    for (String column : columns.keySet()) {
      for (String ignored : mapping.ignored()) {
        if (mapping.pathsOf(column).contains(ignored)) {
          throw root.section("source")
              .error(
                  "ignore-fields",
                  "source.ignore-fields has "
                      + ignored
                      + ", which the column "
                      + column
                      + " reads. Take out one of the two.");
        }
      }
    }
    return new ColumnsSection(List.copyOf(columns.values()), mapping);
  }

  private static Optional<FieldMapping.Source> source(YamlSection keys, Column column) {
    List<String> from = keys.list("from", ColumnsSection::path);
    List<String> join = keys.list("join", ColumnsSection::path);
    if (keys.has("join") && (keys.has("from") || join.size() < 2)) {
      throw keys.error("join", "join needs two or more fields, and cannot go with from.");
    }
    if (!join.isEmpty()) {
      return Optional.of(fields(keys, "join", FieldMapping.Kind.JOIN, join));
    }
    FieldMapping.Kind builtIn = from.size() == 1 ? BUILT_IN.get(from.get(0)) : null;
    if (builtIn == null) {
      return keys.has("from")
          ? Optional.of(fields(keys, "from", FieldMapping.Kind.FROM, from))
          : Optional.empty();
    }
    ColumnType type = column.type();
    boolean fits =
        type.isText()
            || (builtIn == FieldMapping.Kind.LINE && type.isNumber())
            || (builtIn == FieldMapping.Kind.REST
                && type.equals(ColumnType.parse("map<string,string>")));
    if (!fits) {
      throw keys.error(
          "from",
          from.get(0)
              + " does not fit the type "
              + type
              + ". Use string"
              + (builtIn == FieldMapping.Kind.LINE ? " or bigint." : "."));
    }
    return Optional.of(new FieldMapping.Source(builtIn, List.of()));
  }

  private static FieldMapping.Source fields(
      YamlSection keys, String key, FieldMapping.Kind kind, List<String> paths) {
    if (paths.isEmpty() || paths.stream().anyMatch(BUILT_IN::containsKey)) {
      throw keys.error(
          key,
          key + " needs names of fields. $file, $line and $rest can only stand alone, after from.");
    }
    return new FieldMapping.Source(kind, paths);
  }

  private static String path(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("name a field, or a path such as meta.dt");
    }
    return text;
  }
}
