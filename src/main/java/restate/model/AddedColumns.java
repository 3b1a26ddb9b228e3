package restate.model;

import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/** What {@code extra-columns: add} has given a table beyond its declared columns, oldest first. */
public record AddedColumns(List<AddedColumn> all) {
  public static final AddedColumns NONE = new AddedColumns(List.of());

  public AddedColumns {
    all = List.copyOf(all);
  }

  /** Returns the columns of both. One that is in both has the type with the most fields. */
  public AddedColumns plus(AddedColumns later) {
    Map<String, AddedColumn> both = new LinkedHashMap<>();
    for (AddedColumn one : Stream.concat(all.stream(), later.all.stream()).toList()) {
      both.merge(
          one.name(),
          one,
          (old, next) ->
              next.type().growsTo(old.type())
                  ? old
                  : new AddedColumn(old.name(), next.type(), old.field(), old.byPath()));
    }
    return new AddedColumns(List.copyOf(both.values()));
  }

  /** Returns the names of the columns that were made for a field. */
  public Set<String> names() {
    return made().map(AddedColumn::name).collect(toSet());
  }

  /** Returns the names of the columns that were made for a field which the rules now hide. */
  public List<String> hiddenBy(PrivacyRules rules) {
    return made()
        .filter(
            one ->
                !rules.masked().containsKey(one.name())
                    && Spelling.isAmong(field(one), rules.hiddenPaths()))
        .map(AddedColumn::name)
        .toList();
  }

  /** Returns the declared columns with the fields that they have gained, and then the others. */
  public List<Column> after(List<Column> declared) {
    Map<String, Column> columns = new LinkedHashMap<>();
    declared.forEach(column -> columns.put(column.name(), column));
    for (AddedColumn one : all) {
      Column own = columns.get(one.name());
      if (own == null ? one.field() != null : own.type().growsTo(one.type())) {
        columns.put(one.name(), one.column());
      }
    }
    return List.copyOf(columns.values());
  }

  /**
   * Completes a read spec that has the columns {@link #after} the declared ones. It leaves out an
   * added column whose field is now hidden, or is named by a declared column.
   */
  public ReadSpec complete(ReadSpec spec, List<Column> declared) {
    if (all.isEmpty()) {
      return spec;
    }
    FieldMapping mapping = spec.mapping();
    checkMasks(mapping, spec.shaping());
    Map<String, FieldMapping.Source> sources = new HashMap<>(mapping.sources());
    for (AddedColumn one : made().filter(AddedColumn::byPath).toList()) {
      if (spec.names().contains(one.name()) && !sources.containsKey(one.name())) {

        sources.put(
            one.name(), new FieldMapping.Source(FieldMapping.Kind.FROM, List.of(field(one))));
      }
    }
    Set<String> named =
        mapping.sources().values().stream().flatMap(one -> one.paths().stream()).collect(toSet());
    Set<String> replaced =
        made().filter(one -> named.contains(field(one))).map(AddedColumn::name).collect(toSet());
    ReadSpec marked =
        spec.withFields(spec.olderWidths(), mapping.withSources(sources)).declaring(declared);
    ReadSpec fed = marked.withoutAdded(replaced::contains).withoutHiddenAdded();
    // A row without names may end after any of the added columns.
    List<String> names = fed.readNames();
    return fed.succeeding(
        IntStream.range(names.size() - fed.addedNames().size(), names.size())
            .mapToObj(width -> names.subList(0, width)));
  }

  /** Fails if a mask would hide the field of a column's name, and not the one that fills it. */
  public void checkMasks(FieldMapping mapping, Shaping shaping) {
    for (AddedColumn column : all) {
      if (column.byPath()
          && shaping.masked().contains(column.name())
          && !mapping.sources().containsKey(column.name())) {
        throw new Failure(
            ErrorCode.CONFIG,
            Wording.printable(column.name())
                + " was added for the field "
                + Wording.quoted(field(column))
                + ". To mask the column, name that field in its from.");
      }
    }
  }

  @Override
  public String toString() {
    return Wording.printable(String.join(", ", all.stream().map(AddedColumn::toString).toList()));
  }

  private Stream<AddedColumn> made() {
    return all.stream().filter(one -> one.field() != null);
  }

  private static String field(AddedColumn column) {
    return String.valueOf(column.field());
  }
}
