package restate.format.record;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ReadSpec;

/**
 * Decides what a union gives at one place of a record: its value alone, or a struct with a field
 * for each branch, so that the branch's name is not lost. Any thread may use it.
 *
 * <p>The columns decide if they can. One that names a branch gets the struct, and one that names a
 * field inside a branch gets the value. Otherwise a union is a struct if only their names tell two
 * of its branches apart.
 */
public final class UnionChoice {
  private final boolean namedByDefault;

  /** The places below this one that the settings name, by the essence of their names. */
  private final Map<String, UnionChoice> inner = new HashMap<>();

  /** The names in {@link #inner} that a column or a rule reads. The others are only hidden. */
  private final Set<String> read = new HashSet<>();

  private final Map<String, UnionChoice> byField = new ConcurrentHashMap<>();
  private final Map<Object, List<String>> byUnion = new MapMaker().weakKeys().makeMap();
  private final UnionChoice unnamed;
  private @Nullable UnionChoice mapValues;
  private boolean scalar;

  /**
   * What a file's schema says of a union.
   *
   * @param names each branch's name, or empty text for the branch of null
   * @param fields the names of the fields of all branches that are records
   * @param alike whether two branches differ only in name, as two records may
   */
  public record Branches(List<String> names, List<String> fields, boolean alike) {}

  private UnionChoice(boolean namedByDefault, @Nullable UnionChoice unnamed) {
    this.namedByDefault = namedByDefault;
    this.unnamed = unnamed == null ? this : unnamed;
  }

  /** Returns the choice for each of a record's fields. */
  public static List<UnionChoice> ofFields(List<String> fields, ReadSpec readSpec) {
    UnionChoice record = new UnionChoice(readSpec.read().namedBranches(), null).newPlace();
    for (Column column : readSpec.columns()) {
      for (String path : readSpec.mapping().pathsOf(column.name())) {
        record.add(path, true).addType(column.type());
      }
    }
    readSpec.shaping().fieldRules().forEach(rule -> record.add(rule.field(), true));
    readSpec.hiddenPaths().forEach(path -> record.add(path, false));
    return fields.stream().map(record::inField).toList();
  }

  /**
   * Returns the choice for a field of the record at this place. An array's elements share its
   * place.
   */
  public UnionChoice inField(String name) {
    return inner.isEmpty() ? inEntry(name) : byField.computeIfAbsent(name, this::inEntry);
  }

  /** Returns the choice for a value of the map at this place. */
  public UnionChoice inEntry(@Nullable Object key) {
    UnionChoice other = Objects.requireNonNullElse(mapValues, unnamed);
    return inner.isEmpty()
        ? other
        : inner.getOrDefault(FieldNames.essence(String.valueOf(key)), other);
  }

  /** Returns true if this union, which is a type of the file's schema, gives a struct here. */
  public <T> boolean isStruct(T union, Function<T, Branches> branches) {
    return !structFields(union, branches).isEmpty();
  }

  /** Returns what a union gives here. The last function reads the value of its present branch. */
  public <T> @Nullable Object valueOf(
      T union,
      Function<T, Branches> branches,
      int branch,
      Function<UnionChoice, @Nullable Object> value) {
    List<String> names = structFields(union, branches);
    if (names.isEmpty()) {
      return value.apply(this);
    }
    Map<String, @Nullable Object> struct = new LinkedHashMap<>();
    names.stream().filter(name -> !name.isEmpty()).forEach(name -> struct.put(name, null));
    struct.put(names.get(branch), value.apply(inField(names.get(branch))));
    return struct;
  }

  private <T> List<String> structFields(T union, Function<T, Branches> branches) {
    return byUnion.computeIfAbsent(union, any -> keptNames(branches.apply(union)));
  }

  private List<String> keptNames(Branches branches) {
    return keepsNames(branches) ? branches.names() : List.of();
  }

  private boolean keepsNames(Branches branches) {
    Set<String> names = essences(branches.names());
    Set<String> fields = essences(branches.fields());
    if (scalar || names.size() < 2) {
      return false;
    }
    for (Set<String> wanted : List.of(read, inner.keySet())) {
      if (!Collections.disjoint(wanted, Sets.difference(fields, names))) {
        return false;
      } else if (!Collections.disjoint(wanted, Sets.difference(names, fields))) {
        return true;
      }
    }
    return namedByDefault && branches.alike();
  }

  private static Set<String> essences(List<String> names) {
    return names.stream().filter(name -> !name.isEmpty()).map(FieldNames::essence).collect(toSet());
  }

  private UnionChoice newPlace() {
    return new UnionChoice(namedByDefault, unnamed);
  }

  @CanIgnoreReturnValue
  private UnionChoice add(String path, boolean isRead) {
    UnionChoice place = this;
    for (String name : Splitter.on('.').split(path)) {
      String essence = FieldNames.essence(name);
      if (isRead) {
        place.read.add(essence);
      }
      place = place.inner.computeIfAbsent(essence, any -> newPlace());
    }
    return place;
  }

  private void addType(ColumnType type) {
    switch (type.kind()) {
      case STRUCT -> type.parts().forEach(field -> add(field.name(), true).addType(field.type()));
      case ARRAY -> addType(type.part(0));
      case MAP -> {
        mapValues = Objects.requireNonNullElseGet(mapValues, this::newPlace);
        mapValues.addType(type.part(1));
      }
      default -> scalar |= !type.isText();
    }
  }
}
