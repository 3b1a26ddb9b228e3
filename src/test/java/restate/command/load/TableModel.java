package restate.command.load;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import restate.testing.Event;

/** What the table should hold, worked out from the rules and nothing else. */
final class TableModel {
  private final Map<String, List<Event>> landing = new TreeMap<>();
  private final Map<String, List<Event>> taken = new HashMap<>();

  /** Each version that a rollback can still reach, newest first. A replay adds none. */
  private final Deque<Map<String, List<Event>>> versions = new ArrayDeque<>();

  void land(String name, List<Event> events) {
    landing.put(name, events);
  }

  List<String> names() {
    return List.copyOf(landing.keySet());
  }

  boolean hasChangedFile() {
    return taken.keySet().stream().anyMatch(name -> !taken.get(name).equals(landing.get(name)));
  }

  boolean canRollBack() {
    return versions.size() > 1;
  }

  /** A load with no changed file and a reprocess both take whatever is new in landing. */
  void takeLanding() {
    take(files -> {});
  }

  private void take(Consumer<Map<String, List<Event>>> choice) {
    Map<String, List<Event>> next =
        new HashMap<>(Objects.requireNonNullElse(versions.peek(), Map.of()));
    choice.accept(next);
    landing.forEach(
        (name, events) -> {
          if (!events.equals(taken.put(name, events))) {
            next.put(name, events);
          }
        });
    if (!next.isEmpty() && !next.equals(versions.peek())) {
      versions.push(next);
    }
  }

  /** A file that is in a version, and that landing no longer has. */
  void lose(String name) {
    landing.remove(name);
    taken.remove(name);
  }

  /** The same as {@link #takeLanding}, with {@code --missing drop}. */
  void takeLandingAlone() {
    take(files -> files.keySet().retainAll(landing.keySet()));
  }

  /** A restored ledger lacks some of them. */
  void forgetEarlierVersions() {
    Map<String, List<Event>> present = versions.pop();
    versions.clear();
    versions.push(present);
  }

  void rollBack() {
    versions.pop();
  }

  List<Event> rows() {
    return versions.stream()
        .limit(1)
        .flatMap(files -> files.values().stream())
        .flatMap(List::stream)
        .toList();
  }
}
