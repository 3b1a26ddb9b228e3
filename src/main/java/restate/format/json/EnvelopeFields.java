package restate.format.json;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.format.json.EnvelopeScout.Envelope;
import restate.format.record.FieldNames;
import restate.format.record.InputLimits;
import restate.format.record.JsonValues;
import restate.model.DropRule;
import restate.model.ReadSpec;

/**
 * Decides which fields around the records a record gets, and under which names. It gets only what
 * something reads, so such a field is never one without a column.
 *
 * <p>A field goes by its own name, unless the record or an inner object has that name. It also goes
 * by its full name, such as {@code resourceLogs.schemaUrl}, or {@code envelope.id} at the top.
 */
final class EnvelopeFields {
  private static final String MESSAGE_TYPE = "messageType";

  /** A field as a record gets it, from the object that has this number. */
  record Field(String name, @Nullable Object value, int object) {}

  private enum Reach {
    NOTHING,
    /** Only fields below this one are read. */
    PARTS,
    ALL
  }

  private final boolean enabled;
  private final boolean surveys;
  private final boolean takesAny;
  private final boolean isCloudWatch;
  private final FieldNames named;
  private final List<String> paths;
  private final List<String> ignored;
  private final Map<String, Reach> namedReaches = new HashMap<>();
  private final Map<String, Reach> anyReaches = new HashMap<>();
  private final Map<String, String> essences = new HashMap<>();

  EnvelopeFields(ReadSpec readSpec, String path) {
    this.enabled = readSpec.read().envelopeFields();
    this.surveys = readSpec.columns().isEmpty();
    this.takesAny = surveys || readSpec.mapping().hasRest() || readSpec.read().addsColumns();
    this.isCloudWatch = enabled && path.matches("(?i)logEvents(\\[])?");
    List<String> tested =
        readSpec.shaping().drop().stream()
            .map(DropRule::field)
            .filter(not(String::isEmpty))
            .toList();
    Stream<String> plain =
        readSpec.names().stream().filter(name -> !readSpec.mapping().sources().containsKey(name));
    this.named = new FieldNames(Stream.concat(plain, tested.stream()).distinct().toList());
    Stream<String> sourced =
        readSpec.mapping().sources().values().stream().flatMap(source -> source.paths().stream());
    this.paths = Stream.concat(sourced, tested.stream()).map(EnvelopeFields::exactly).toList();
    this.ignored = readSpec.mapping().ignored().stream().map(EnvelopeFields::loosely).toList();
  }

  /** Returns true if the field's value is needed, in an object that these names lead to. */
  boolean reads(String prefix, String name) {
    return !namesOf(prefix, name, "").isEmpty() || (isCloudWatch && name.equals(MESSAGE_TYPE));
  }

  /** Returns true if a column or a rule asks for the field by a name. */
  boolean isNamed(String prefix, String name) {
    return reach(name, "", false) != Reach.NOTHING
        || reach(fullName(prefix, name), "", false) != Reach.NOTHING;
  }

  /** CloudWatch Logs tests its destination with a message that holds a made-up event. */
  boolean isControlMessage(Envelope envelope) {
    return isCloudWatch && "CONTROL_MESSAGE".equals(envelope.fields().get(MESSAGE_TYPE));
  }

  /**
   * Returns the names under which a record may get a field, or a part of it.
   *
   * @param below the path of that part with a dot before it, or empty
   */
  List<String> namesOf(String prefix, String name, String below) {
    List<String> names = new ArrayList<>(2);
    String full = fullName(prefix, name);
    if (reach(name, below, isTakenAnyway(prefix, name)) != Reach.NOTHING) {
      names.add(name);
    }
    if (reach(full, below, false) != Reach.NOTHING) {
      names.add(full);
    }
    return names;
  }

  /**
   * Returns what a record with these fields gets from its envelopes, of which the inner is first.
   */
  List<Field> around(List<String> own, Iterable<Envelope> envelopes) {
    Set<String> taken = new HashSet<>();
    own.forEach(name -> taken.add(essence(name)));
    List<Field> fields = new ArrayList<>();
    for (Envelope envelope : envelopes) {
      int inner = fields.size();
      for (Map.Entry<String, @Nullable Object> field : envelope.fields().entrySet()) {
        String name = field.getKey();
        String full = fullName(envelope.prefix(), name);
        boolean hidden = taken.contains(essence(name));
        if (!hidden) {
          add(fields, name, isTakenAnyway(envelope.prefix(), name), field.getValue(), envelope);
        }
        if (!taken.contains(essence(full))) {
          add(fields, full, hidden && surveys, field.getValue(), envelope);
        }
      }
      fields.subList(inner, fields.size()).forEach(field -> taken.add(essence(field.name())));
    }
    return fields;
  }

  private void add(
      List<Field> fields, String name, boolean any, @Nullable Object value, Envelope envelope) {
    Map<Object, @Nullable Object> kept = new LinkedHashMap<>();
    keep(kept, name, name, "", any, value);
    kept.values().forEach(part -> fields.add(new Field(name, part, envelope.number())));
  }

  /** Puts the parts of a value that are read under the key, unless there are none. */
  private void keep(
      Map<Object, @Nullable Object> into,
      Object key,
      String name,
      String below,
      boolean any,
      @Nullable Object value) {
    Reach reach = reach(name, below, any);
    Object parted = reach == Reach.PARTS ? JsonValues.expand(value) : value;
    boolean isCut = reach == Reach.PARTS || (reach == Reach.ALL && !ignored.isEmpty());
    if (isCut && parted instanceof Map<?, ?> fields && !fields.isEmpty()) {
      Map<Object, @Nullable Object> parts = new LinkedHashMap<>();
      fields.forEach((inner, part) -> keep(parts, inner, name, below + "." + inner, any, part));
      if (!parts.isEmpty()) {
        into.put(key, parts);
      }
    } else if (reach == Reach.ALL) {
      into.put(key, value);
    }
  }

  /** What a column takes by its full name may be masked, so it must not also be left over. */
  private boolean isTakenAnyway(String prefix, String name) {
    String full = fullName(prefix, name);
    return takesAny
        && reach(full, "", false) == Reach.NOTHING
        && (ignored.isEmpty()
            || ignored.stream().noneMatch(path -> path.startsWith(loosely(full))));
  }

  private Reach reach(String name, String below, boolean any) {
    if (!enabled) {
      return Reach.NOTHING;
    }
    return remembered(
        any ? anyReaches : namedReaches,
        name + "\n" + below,
        key -> reachOf(name + below, any || named.columnOf(name) >= 0));
  }

  private Reach reachOf(String path, boolean isTaken) {
    Optional<String> hidden = ignored.stream().filter(loosely(path)::startsWith).findFirst();
    List<String> reaching =
        paths.stream().filter(one -> loosely(one).startsWith(hidden.orElse(""))).toList();
    String field = exactly(path);
    if ((isTaken && hidden.isEmpty()) || reaching.stream().anyMatch(field::startsWith)) {
      return Reach.ALL;
    }
    return reaching.stream().anyMatch(one -> one.startsWith(field)) ? Reach.PARTS : Reach.NOTHING;
  }

  private String essence(String name) {
    return remembered(essences, name, FieldNames::essence);
  }

  private static <T> T remembered(Map<String, T> known, String key, Function<String, T> work) {
    return known.size() < InputLimits.FIELDS && key.length() < 200
        ? known.computeIfAbsent(key, work)
        : work.apply(key);
  }

  private static String fullName(String prefix, String name) {
    return (prefix.isEmpty() ? "envelope." : prefix) + name;
  }

  /** Spells a path so that it starts with each path above it, as a column's paths are matched. */
  private static String exactly(String path) {
    return path.toLowerCase(Locale.ROOT) + ".";
  }

  /** Does the same for an ignored path, which matches in any spelling. */
  private static String loosely(String path) {
    return Splitter.on('.')
        .splitToStream(path)
        .map(FieldNames::essence)
        .collect(joining(".", "", "."));
  }
}
