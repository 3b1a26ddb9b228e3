package restate.model;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.Maps;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that decides how a file's bytes become rows. The ledger records it with each file, so
 * that a straggler, a recovery or a rollback reads that file as it was read before.
 *
 * @param columns the columns in file order, stored or not, or none when a file is read to infer
 *     them
 * @param olderWidths how many fields a row without names had before columns were appended
 * @param zone the time zone of timestamps that do not name one
 * @param required the table's {@link StorageLimits#required} at the time, sorted
 * @param declared the configuration's own columns, or null if there are no {@link AddedColumns}
 */
public record ReadSpec(
    List<Column> columns,
    List<Integer> olderWidths,
    String eventTime,
    ZoneId zone,
    ReadSettings read,
    @Omittable FieldMapping mapping,
    @Omittable Shaping shaping,
    @Omittable @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> required,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Column> declared) {
  public ReadSpec {
    required = List.copyOf(Objects.requireNonNullElse(required, List.of()));
    shaping = Objects.requireNonNullElse(shaping, Shaping.NONE);
    mapping = Objects.requireNonNullElse(mapping, FieldMapping.NONE);
    columns = List.copyOf(columns);
    olderWidths = List.copyOf(olderWidths);
  }

  /** Creates the read spec for a table that requires no value. */
  public ReadSpec(
      List<Column> columns,
      List<Integer> olderWidths,
      String eventTime,
      ZoneId zone,
      ReadSettings read,
      FieldMapping mapping,
      Shaping shaping) {
    this(columns, olderWidths, eventTime, zone, read, mapping, shaping, List.of(), null);
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  /** Returns the columns that go into the table. */
  public List<Column> storedColumns() {
    return columns.stream().filter(column -> mapping.isStored(column.name())).toList();
  }

  /** Returns the columns that are only read. */
  public List<Column> unstoredColumns() {
    return columns.stream().filter(column -> !mapping.isStored(column.name())).toList();
  }

  public List<String> storedNames() {
    return storedColumns().stream().map(Column::name).toList();
  }

  /** Returns the names of the columns that are not computed. */
  public List<String> readNames() {
    return names().stream().filter(name -> !mapping.isComputed(name)).toList();
  }

  /** Returns the masked columns, and the unstored ones from which those are computed. */
  public Set<String> hiddenColumns() {
    return shaping.masked().stream()
        .flatMap(column -> mapping.behindMaskOf(column).stream())
        .collect(toSet());
  }

  /** Returns true if release 0.2.0 would overlook a setting, and so replay a file to other rows. */
  public boolean needsNewFormat() {
    return !mapping.unstored().isEmpty()
        || names().stream().anyMatch(mapping::isComputed)
        || read.envelopeFields()
        || !shaping.conditions().isEmpty()
        || read.addsColumns()
        || declared != null;
  }

  /** Returns the names of the fields of a record that has none of its own, in order. */
  public List<String> positionalFields() {
    return mapping.positionalFields(names());
  }

  /** Returns true unless each column simply takes the field of its name or its position. */
  public boolean mapsFields() {
    return !mapping.equals(FieldMapping.NONE)
        || !shaping.drop().isEmpty()
        || !shaping.masked().isEmpty();
  }

  /** Returns true if a field without a column is dropped, or kept in {@code $rest}. */
  public boolean allowsExtraFields() {
    return read.ignoreExtraColumns() || (mapping.hasRest() && !read.addsColumns());
  }

  /** Returns the paths of the fields whose values must show nowhere but in the archive. */
  public List<String> hiddenPaths() {
    return Stream.concat(
            mapping.ignored().stream(),
            shaping.masked().stream().flatMap(column -> mapping.maskedPathsOf(column).stream()))
        .toList();
  }

  /**
   * Returns the part that users set, for telling whether settings have changed. It leaves out what
   * comes from the table's history, from Hive and from the environment.
   */
  public ReadSpec asConfigured() {
    ReadSpec own = asDeclared();
    return own.withTextIn(column -> column.name().equals(eventTime))
        .withFields(List.of(), own.mapping)
        .requiring(List.of())
        .withSettings(read.withoutNamedBranches().withoutLocalTimes().withoutEnvelopeFields())
        .withShaping(shaping.withMasks(shaping.masked(), null));
  }

  /** Returns the read spec that takes a record with a new field as a row, if a load would. */
  public ReadSpec takingNewFields() {
    return read.addsColumns() ? withSettings(read.ignoringExtraColumns()) : this;
  }

  /** Returns the read spec without the columns and the struct fields that loads have added. */
  public ReadSpec asDeclared() {
    return declared == null ? this : withColumns(declared, null);
  }

  /** Returns the names of the columns that the configuration does not have. */
  public List<String> addedNames() {
    List<String> own = asDeclared().names();
    return declared == null
        ? List.of()
        : names().stream().filter(name -> !own.contains(name)).toList();
  }

  /** Returns true if this is an added column, and its field is one of these or lies in one. */
  public boolean isAddedFor(String column, List<String> paths) {
    return !paths.isEmpty()
        && addedNames().contains(column)
        && mapping.pathsOf(column).stream().anyMatch(own -> Spelling.isAmong(own, paths));
  }

  /** Leaves out the added columns whose fields are hidden. They stay null. */
  public ReadSpec withoutHiddenAdded() {
    List<String> hidden = hiddenPaths();
    return withoutAdded(name -> !shaping.masked().contains(name) && isAddedFor(name, hidden));
  }

  ReadSpec withoutAdded(Predicate<String> chosen) {
    List<String> gone = addedNames().stream().filter(chosen).toList();
    return gone.isEmpty()
        ? this
        : withColumns(
            columns.stream().filter(column -> !gone.contains(column.name())).toList(), declared);
  }

  public ReadSpec withColumns(List<Column> others) {
    return withColumns(others, declared);
  }

  ReadSpec declaring(List<Column> own) {
    Map<String, Column> byName = new HashMap<>(Maps.uniqueIndex(own, Column::name));
    unstoredColumns().forEach(column -> byName.put(column.name(), column));
    return withColumns(
        columns, names().stream().filter(byName::containsKey).map(byName::get).toList());
  }

  private ReadSpec withColumns(List<Column> others, @Nullable List<Column> own) {
    List<String> kept = others.stream().map(Column::name).toList();
    FieldMapping fields =
        mapping.withSources(
            Maps.filterKeys(
                mapping.sources(), name -> kept.contains(name) || !names().contains(name)));
    return new ReadSpec(others, olderWidths, eventTime, zone, read, fields, shaping, required, own);
  }

  /** Returns true if the two are equal, but for rules that were not recorded with one of them. */
  public boolean readsLike(ReadSpec other) {
    return equals(other)
        || equals(other.withSettings(other.read.withoutLocalTimes()))
        || other.equals(withSettings(read.withoutLocalTimes()));
  }

  /** Returns a read spec in which the chosen columns are strings. */
  public ReadSpec withTextIn(Predicate<Column> chosen) {
    List<Column> changed =
        columns.stream()
            .map(one -> chosen.test(one) ? new Column(one.name(), ColumnType.STRING) : one)
            .toList();
    return new ReadSpec(
        changed, olderWidths, eventTime, zone, read, mapping, shaping, required, declared);
  }

  public ReadSpec withFields(List<Integer> widths, FieldMapping other) {
    return new ReadSpec(columns, widths, eventTime, zone, read, other, shaping, required, declared);
  }

  /** Returns a read spec that computes only what these columns need. The others are null. */
  public ReadSpec computingOnly(Collection<String> wanted) {
    Set<String> needed =
        wanted.stream().flatMap(name -> mapping.lineageOf(name).stream()).collect(toSet());
    FieldMapping.Source nothing = new FieldMapping.Source(FieldMapping.Kind.FROM, List.of());
    Map<String, FieldMapping.Source> sources = new HashMap<>(mapping.sources());
    sources.replaceAll(
        (name, source) -> mapping.isComputed(name) && !needed.contains(name) ? nothing : source);
    return withFields(olderWidths, mapping.withSources(sources));
  }

  public ReadSpec requiring(Collection<String> places) {
    List<String> sorted = places.stream().sorted().toList();
    return new ReadSpec(
        columns, olderWidths, eventTime, zone, read, mapping, shaping, sorted, declared);
  }

  public ReadSpec withShaping(Shaping other) {
    return new ReadSpec(
        columns, olderWidths, eventTime, zone, read, mapping, other, required, declared);
  }

  public ReadSpec withSettings(ReadSettings other) {
    return new ReadSpec(
        columns, olderWidths, eventTime, zone, other, mapping, shaping, required, declared);
  }

  /** Returns a read spec that gives new files the same kind of rows as the table's earlier ones. */
  public ReadSpec continuing(List<ReadSpec> earlier) {
    boolean named = earlier.stream().allMatch(old -> old.read().namedBranches());
    ReadSettings settings = named ? read : read.withoutNamedBranches();
    boolean readWithoutEnvelopes =
        read.envelopeFields()
            && earlier.stream()
                .anyMatch(
                    old ->
                        !old.read().envelopeFields() && old.asConfigured().equals(asConfigured()));
    return succeeding(earlier.stream().map(old -> old.asDeclared().readNames()))
        .withSettings(readWithoutEnvelopes ? settings.withoutEnvelopeFields() : settings);
  }

  /**
   * Returns a read spec that also accepts rows without field names that were written for one of the
   * earlier column lists, provided that the current columns extend that list. Computed columns are
   * in neither.
   */
  public ReadSpec succeeding(Stream<List<String>> earlier) {
    List<String> names = readNames();
    Stream<Integer> widths =
        earlier
            .filter(old -> old.size() < names.size() && names.subList(0, old.size()).equals(old))
            .filter(old -> old.contains(eventTime) || mapping.isComputed(eventTime))
            .map(old -> mapping.positionalFields(old).size())
            .filter(width -> width < positionalFields().size());
    return withFields(
        Stream.concat(olderWidths.stream(), widths).distinct().sorted().toList(), mapping);
  }

  /** Returns the spec that reads a table's own rows as they are. */
  public static ReadSpec plain(RowShape shape, ReadSettings settings) {
    return new ReadSpec(
        shape.columns(),
        List.of(),
        shape.eventTime(),
        ZoneOffset.UTC,
        settings,
        FieldMapping.NONE,
        Shaping.NONE);
  }
}
