package restate.rows.infer;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import restate.format.record.DeclaredMap;
import restate.format.record.TypedValue;
import restate.model.ColumnType;

/** Infers whether objects are structs, whose keys are names, or maps, whose keys are data. */
final class ObjectInference {
  private static final int MOST_STRUCT_FIELDS = 100;
  private static final int FEWEST_NUMBERED_KEYS = 3;
  private static final int FEWEST_RARE_KEYS = 12;

  private final Function<String, TypeInference> inner;
  private final Map<String, TypeInference> fields = new LinkedHashMap<>();
  private final TypeInference typedKeys;

  /** The values that are in none of the fields. */
  private final TypeInference others;

  private boolean declared;
  private boolean textKeys;
  private boolean clashingFields;
  private long objects;
  private long entries;

  /** The function starts the inference of a value inside the objects, given its name. */
  ObjectInference(Function<String, TypeInference> inner) {
    this.inner = inner;
    this.typedKeys = inner.apply("");
    this.others = inner.apply("");
  }

  void see(Map<?, ?> object) {
    objects++;
    entries += object.size();
    declared |= object instanceof DeclaredMap;
    Set<String> names = new HashSet<>();
    for (Map.Entry<?, ?> entry : object.entrySet()) {
      String key = String.valueOf(entry.getKey());
      String field = key.toLowerCase(Locale.ROOT);
      clashingFields |= !names.add(field);
      if (entry.getKey() instanceof TypedValue typed) {
        typedKeys.see(typed);
      } else {
        textKeys = true;
      }
      (declared ? others : field(field, key)).see(entry.getValue());
    }
  }

  /** Takes over what another has seen. */
  void add(ObjectInference other) {
    objects += other.objects;
    entries += other.entries;
    declared |= other.declared;
    textKeys |= other.textKeys;
    clashingFields |= other.clashingFields;
    typedKeys.add(other.typedKeys);
    others.add(other.others);
    other.fields.forEach((name, type) -> field(name, name).add(type));
  }

  /** Returns true if this is the only key of every object. */
  boolean hasOnly(String key) {
    return !declared && entries == objects && fields.keySet().equals(Set.of(key));
  }

  String type() {
    if (declared || hasDataAsKeys()) {
      return "map<"
          + (textKeys ? ColumnType.STRING : typedKeys.type())
          + ","
          + values().typeOfMapValues()
          + ">";
    }
    boolean struct =
        !fields.isEmpty()
            && !clashingFields
            && fields.size() <= MOST_STRUCT_FIELDS
            && fields.keySet().stream().allMatch(field -> field.matches("[a-z_][a-z0-9_]*"));
    return struct
        ? fields.entrySet().stream()
            .map(field -> field.getKey() + ":" + field.getValue().type())
            .collect(joining(",", "struct<", ">"))
        : "map<string,string>";
  }

  /** Ids or codes as keys are each in few objects, and have values of one kind. */
  private boolean hasDataAsKeys() {
    boolean numbered =
        fields.size() >= FEWEST_NUMBERED_KEYS
            && fields.keySet().stream().allMatch(CharMatcher.inRange('0', '9')::matchesAnyOf);
    double share = (double) entries / objects / fields.size();
    return ((numbered && share <= 0.5) || (fields.size() >= FEWEST_RARE_KEYS && share <= 0.25))
        && values().doubt().isEmpty();
  }

  private TypeInference values() {
    TypeInference all = inner.apply("");
    all.add(others);
    fields.values().forEach(all::add);
    return all;
  }

  private TypeInference field(String name, String spelling) {
    return fields.size() <= MOST_STRUCT_FIELDS
        ? fields.computeIfAbsent(name, any -> inner.apply(spelling))
        : fields.getOrDefault(name, others);
  }
}
