package restate.rows.infer;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.record.FieldNames;
import restate.model.AddedColumn;
import restate.model.AddedColumns;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ReadSpec;
import restate.model.RowShape;

/** The fields that some files have and a read spec lacks, and the columns that would take them. */
public final class NewFields {
  private static final int MOST_ADDED = 50;
  private static final int MOST_COLUMNS = 2_000;
  private static final int LONGEST_NAME = 255;
  private static final String OTHER_CHOICES =
      "\nDeclare the columns that you want. List the other fields in source.ignore-fields, or set source.extra-columns: ignore and keep them in a column from $rest.";

  private final ReadSpec readSpec;
  private final RowShape shape;
  private final Map<Field, TypeInference> fields = new LinkedHashMap<>();
  private final Set<Field> withValues = new HashSet<>();

  /** The loose spellings of the fields with a value that is no time in the event time's format. */
  private final Set<Field> notTimes = new HashSet<>();

  /** The loose spellings of which one record has had two fields. */
  private final Set<Field> clashing = new HashSet<>();

  /**
   * A field, as a record spells it.
   *
   * @param struct the names of the column and its parts that lead to the struct which lacks the
   *     field, or none if the field needs a column
   * @param nested whether the name is a path through the record
   */
  record Field(List<String> struct, String name, boolean nested) {
    /** Returns what the spellings have in common that would fill one column. */
    Field loosely() {
      String essence = nested ? name.toLowerCase(Locale.ROOT) : FieldNames.essence(name);
      return essence.isEmpty() ? this : new Field(struct, essence, nested);
    }
  }

  public NewFields(ReadSpec readSpec, RowShape shape) {
    this.readSpec = readSpec;
    this.shape = shape;
  }

  /** Returns the fields of this and of the others together. */
  public NewFields plus(Collection<NewFields> others) {
    NewFields all = new NewFields(readSpec, shape);
    for (NewFields part : Stream.concat(Stream.of(this), others.stream()).toList()) {
      part.fields.forEach((field, type) -> typeOf(field, all.fields).add(type));
      all.withValues.addAll(part.withValues);
      all.clashing.addAll(part.clashing);
      all.notTimes.addAll(part.notTimes);
    }
    return all;
  }

  /**
   * Returns the new columns, and those whose structs gain fields. Throws a {@link Refusal} if there
   * are too many.
   *
   * @param earlier the table's added columns, some of which the read spec may leave out
   * @param accepted how many of the new columns other periods have accounted for
   */
  public AddedColumns columns(AddedColumns earlier, int accepted) {
    Map<Field, TypeInference> wanted = withoutVariants();
    List<AddedColumn> columns = new ArrayList<>();
    for (Column column : readSpec.storedColumns()) {
      ColumnType grown = grown(column.type(), List.of(column.name()), wanted);
      if (!grown.equals(column.type())) {
        columns.add(new AddedColumn(column.name(), grown, null, false));
      }
    }
    wanted.keySet().removeIf(field -> !field.struct().isEmpty());
    if (wanted.size() - accepted > MOST_ADDED) {
      throw tooMany(wanted.keySet());
    }
    columns.addAll(named(wanted, earlier));
    columns.forEach(NewFields::checkSize);
    if (!wanted.isEmpty() && shape.columns().size() + wanted.size() > MOST_COLUMNS) {
      throw new Refusal(
          "Its new fields would give the table more than "
              + Wording.count(MOST_COLUMNS, "column")
              + "."
              + OTHER_CHOICES);
    }
    return new AddedColumns(columns);
  }

  ReadSpec readSpec() {
    return readSpec;
  }

  RowShape shape() {
    return shape;
  }

  /** Returns what is to sample a field's value. Only a field that has had a value gets a column. */
  TypeInference sampler(Field field, boolean hasValue) {
    if (hasValue && withValues.add(field) && withValues.size() > MOST_COLUMNS) {
      throw tooMany(fields.keySet());
    }
    boolean remembered = hasValue || fields.size() < MOST_COLUMNS || fields.containsKey(field);
    return remembered ? typeOf(field, fields) : new TypeInference(field.name());
  }

  /** Notes that a record has had this field beside another spelling of it. */
  void clash(Field field) {
    clashing.add(field.loosely());
  }

  void notTime(Field field) {
    notTimes.add(field.loosely());
  }

  private boolean isTime(Field field) {
    String format = readSpec.read().timeFormat();
    return format != null
        && !notTimes.contains(field.loosely())
        && FieldWords.mayHaveTimes(field.name(), format);
  }

  private static TypeInference typeOf(Field field, Map<Field, TypeInference> types) {
    return types.computeIfAbsent(field, any -> new TypeInference(field.name()));
  }

  /** Spellings of a name are one field, known by the first, unless a record has had two of them. */
  private Map<Field, TypeInference> withoutVariants() {
    Map<Field, Field> firsts = new LinkedHashMap<>();
    Map<Field, TypeInference> merged = new LinkedHashMap<>();
    Set<Field> wanted = new HashSet<>();
    fields.forEach(
        (field, type) -> {
          Field first =
              clashing.contains(field.loosely())
                  ? field
                  : firsts.computeIfAbsent(field.loosely(), any -> field);
          typeOf(first, merged).add(type);
          if (withValues.contains(field)) {
            wanted.add(first);
          }
        });
    merged.keySet().retainAll(wanted);
    return merged;
  }

  private List<AddedColumn> named(Map<Field, TypeInference> wanted, AddedColumns earlier) {
    ColumnNames names = new ColumnNames(wanted.keySet().stream().map(Field::name).toList());
    Set<String> taken = new HashSet<>(earlier.names());
    taken.addAll(readSpec.names());
    shape.queryColumns().forEach(column -> taken.add(column.name()));
    if (shape.limits().iceberg()) {
      taken.addAll(List.of(shape.eventTime() + "_hour", shape.eventTime() + "_day"));
    }
    Set<String> read =
        readSpec.names().stream()
            .flatMap(name -> readSpec.mapping().pathsOf(name).stream())
            .map(FieldNames::essence)
            .collect(toSet());
    List<AddedColumn> columns = new ArrayList<>();
    wanted.forEach(
        (field, type) -> {
          int position = readSpec.columns().size() + columns.size() + 1;
          String name = names.unused(names.nameOf(field.name(), position), taken::contains);
          boolean byPath =
              field.nested()
                  || !names.matches(field.name(), name)
                  || !FieldNames.essence(name).equals(FieldNames.essence(field.name()))
                  || read.contains(FieldNames.essence(name));
          taken.add(name);
          ColumnType own =
              !type.type().isTime() && isTime(field)
                  ? ColumnType.of(ColumnType.Kind.TIMESTAMP)
                  : type.type();
          String idPath = field.name() + "." + TypeInference.OBJECT_ID;
          columns.add(
              type.wraps(TypeInference.OBJECT_ID)
                  ? new AddedColumn(name, ColumnType.STRING, idPath, true)
                  : new AddedColumn(name, own, field.name(), byPath));
        });
    return columns;
  }

  private static ColumnType grown(
      ColumnType type, List<String> place, Map<Field, TypeInference> wanted) {
    List<Column> parts = new ArrayList<>();
    for (Column part : type.parts()) {
      parts.add(new Column(part.name(), grown(part.type(), below(place, part.name()), wanted)));
    }
    wanted.forEach(
        (field, inferred) -> {
          String name = field.name().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]+", "_");
          // A field that no name in a struct can match stays a reject.
          if (field.struct().equals(place)
              && new FieldNames(List.of(name + "_")).columnOf(field.name()) == 0
              && parts.stream().noneMatch(part -> part.name().equals(name))) {
            parts.add(new Column(name, inferred.type()));
          }
        });
    return new ColumnType(type.kind(), type.size(), type.scale(), parts);
  }

  static List<String> below(List<String> place, String name) {
    return Stream.concat(place.stream(), Stream.of(name)).toList();
  }

  private static void checkSize(AddedColumn column) {
    if (column.name().length() > LONGEST_NAME
        || column.type().toString().length() > TypeInference.LONGEST_TYPE) {
      throw new Refusal(
          "The name or the type of the column "
              + Wording.quoted(column.name())
              + " would be too long for the metastore.\nDeclare a string column that takes its field with from, or list the field in source.ignore-fields.");
    }
  }

  private static Refusal tooMany(Collection<Field> found) {
    return new Refusal(
        "It would add more than "
            + Wording.count(MOST_ADDED, "column")
            + ", for the fields "
            + Wording.some(found.stream().map(field -> Wording.quoted(field.name())).toList())
            + "."
            + OTHER_CHOICES);
  }
}
