package restate.extension.rollup;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import restate.testing.Event;

/** The panes that a rollup should emit, from a whole recomputation after every run. */
final class PaneModel {
  final List<Pane> panes = new ArrayList<>();

  private final RollupSpec spec;
  private final Map<RollupSpec.Slot, List<Event>> shown = new HashMap<>();
  private final Map<RollupSpec.Slot, Integer> fired = new HashMap<>();
  private final Set<RollupSpec.Slot> passed = new HashSet<>();
  private Map<Integer, List<Event>> table = Map.of();
  private Map<RollupSpec.Slot, List<Event>> windows = Map.of();
  private Map<RollupSpec.Slot, List<Event>> before = Map.of();
  private Instant watermark = Instant.EPOCH;
  private Instant previous = Instant.EPOCH;
  private boolean tick;

  PaneModel(RollupSpec spec) {
    this.spec = spec;
  }

  /** Answers how many rows the run finds too late. */
  @CanIgnoreReturnValue
  long run(Map<Integer, List<Event>> next, Set<Integer> written, boolean restating) {
    Map<Integer, List<Event>> old = table;
    table = Map.copyOf(next);
    before = windows;
    windows = spec.windows(table);
    previous = watermark;
    watermark = RollupSpec.watermark(table, Integer.MAX_VALUE);
    int clock = old.isEmpty() ? Collections.min(table.keySet()) : Collections.max(old.keySet()) + 1;
    tick = (Collections.max(table.keySet()) + 1) / 3 > clock / 3;
    Set<RollupSpec.Slot> moved =
        spec.members(table).stream()
            .filter(
                member ->
                    old.containsKey(member.period())
                        && spec.admits(member, old) != spec.admits(member, table))
            .map(RollupSpec.Member::slot)
            .collect(toSet());
    for (Set<RollupSpec.Slot> group : groups(moved)) {
      fire(group, restating || !Collections.disjoint(group, moved));
    }
    windows.keySet().stream().filter(slot -> !slot.end().isAfter(watermark)).forEach(passed::add);
    passed.removeIf(slot -> !windows.containsKey(slot) && !fired.containsKey(slot));
    return spec.members(table).stream()
        .filter(member -> !spec.admits(member, table))
        .map(this::row)
        .distinct()
        .filter(
            row ->
                written.contains(row.getKey())
                    || spec.members(Map.of(row.getKey(), List.of(row.getValue()))).stream()
                        .allMatch(member -> spec.admits(member, old)))
        .count();
  }

  private Map.Entry<Integer, Event> row(RollupSpec.Member member) {
    return Map.entry(member.period(), member.event());
  }

  /** Sessions that overlap go together. */
  private List<Set<RollupSpec.Slot>> groups(Set<RollupSpec.Slot> moved) {
    List<Set<RollupSpec.Slot>> groups = new ArrayList<>();
    for (RollupSpec.Slot slot :
        Stream.of(windows.keySet(), before.keySet(), shown.keySet(), moved)
            .flatMap(Set::stream)
            .collect(toSet())) {
      Set<RollupSpec.Slot> group = new HashSet<>(Set.of(slot));
      if (spec.isSession()) {
        groups.stream()
            .filter(other -> other.stream().anyMatch(slot::overlaps))
            .forEach(group::addAll);
        groups.removeIf(group::containsAll);
      }
      groups.add(group);
    }
    return groups;
  }

  private void fire(Set<RollupSpec.Slot> group, boolean restating) {
    boolean restated =
        restating
            && group.stream().anyMatch(slot -> differ(slot, before))
            && group.stream()
                .anyMatch(
                    slot ->
                        fired.containsKey(slot)
                            && Stream.of(windows, before, shown)
                                .anyMatch(known -> known.containsKey(slot)));
    List<Event> emitted =
        group.stream().flatMap(slot -> shown.getOrDefault(slot, List.of()).stream()).toList();
    Map<RollupSpec.Slot, String> timings = new HashMap<>();
    group.stream()
        .filter(windows::containsKey)
        .forEach(slot -> due(slot, emitted).ifPresent(timing -> timings.put(slot, timing)));
    Optional<String> successor = timings.values().stream().findFirst();
    group.stream()
        .filter(slot -> shown.containsKey(slot) && !windows.containsKey(slot))
        .forEach(slot -> successor.ifPresent(timing -> timings.put(slot, timing)));
    group.stream()
        .filter(slot -> restated && differ(slot, shown))
        .forEach(slot -> timings.put(slot, "restated"));
    timings.forEach(this::emit);
  }

  private Optional<String> due(RollupSpec.Slot slot, List<Event> emitted) {
    if (slot.end().isAfter(watermark)) {
      return Optional.of("early").filter(any -> differ(slot, shown) && early(slot, emitted));
    }
    if (!passed.contains(slot) && slot.end().isAfter(previous)) {
      return Optional.of("on_time");
    }
    return Optional.of("late")
        .filter(
            any ->
                differ(slot, shown)
                    && ((spec.late() && differ(slot, before)) || slot.end().isAfter(previous)));
  }

  private boolean early(RollupSpec.Slot slot, List<Event> emitted) {
    List<Event> rows = windows.get(slot);
    ToLongFunction<List<Event>> stops =
        events -> events.stream().filter(event -> event.play() > 3_000_000).count();
    return switch (spec.early()) {
      case "none" -> false;
      case "every 3h" -> tick;
      case "each" -> differ(slot, before);
      case "after 3 rows" -> differ(slot, before) && rows.size() - emitted.size() >= 3;
      case "when n >= 2" -> differ(slot, before) && rows.size() >= 2;
      case "when play_time_ms > 3000000" ->
          differ(slot, before) && stops.applyAsLong(rows) > stops.applyAsLong(emitted);
      default -> throw new IllegalArgumentException(spec.early());
    };
  }

  private void emit(RollupSpec.Slot slot, String timing) {
    int pane = fired.merge(slot, 1, Integer::sum) - 1;
    RollupSpec.Value now = value(slot, windows);
    RollupSpec.Value then = value(slot, shown);
    boolean live = windows.containsKey(slot);
    if (spec.mode().equals("discarding")) {
      panes.add(new Pane(slot, pane, timing, false, now.less(then)));
    } else {
      if (shown.containsKey(slot) && (!live || spec.mode().equals("retracting"))) {
        panes.add(new Pane(slot, pane, timing, true, then));
      }
      if (live) {
        panes.add(new Pane(slot, pane, timing, false, now));
      }
    }
    shown.compute(slot, (same, rows) -> windows.get(slot));
  }

  private boolean differ(RollupSpec.Slot slot, Map<RollupSpec.Slot, List<Event>> other) {
    return !value(slot, windows).equals(value(slot, other));
  }

  private static RollupSpec.Value value(
      RollupSpec.Slot slot, Map<RollupSpec.Slot, List<Event>> known) {
    return RollupSpec.Value.of(known.getOrDefault(slot, List.of()));
  }
}
