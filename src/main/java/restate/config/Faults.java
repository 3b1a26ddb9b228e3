package restate.config;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import restate.error.Failure;

/** Collects the faults of one configuration, so that they are reported together. */
public final class Faults {
  /** Limits both the faults and the readings, as the configuration is read once more for each. */
  private static final int MOST = 100;

  private final Map<String, Fault> found = new LinkedHashMap<>();
  private final Repairs repairs = new Repairs();
  private boolean isCutShort;

  /** Runs a check that nothing else depends on. Returns whether it passed. */
  @CanIgnoreReturnValue
  public boolean check(Runnable check) {
    try {
      check.run();
      return true;
    } catch (Fault e) {
      add(e);
      return false;
    }
  }

  /** Returns what the reader gives, or empty if it has met a fault. */
  public <T> Optional<T> attempt(Supplier<T> reader) {
    try {
      return Optional.of(reader.get());
    } catch (Fault e) {
      add(e);
      return Optional.empty();
    }
  }

  public void add(Fault fault) {
    if (!repairs.explain(fault)) {
      found.putIfAbsent(fault.getMessage(), fault);
    }
  }

  /** Runs the parser until it gets through, each time without what it has refused. */
  void search(Consumer<Repairs> parser) {
    for (int readings = 0; readings < MOST && found.size() < MOST; readings++) {
      try {
        parser.accept(repairs);
        return;
      } catch (Fault e) {
        add(e);
        if (!repairs.mend(e)) {
          return;
        }
      }
    }
    isCutShort = true;
  }

  /** Returns the faults by file and line. */
  public List<Fault> all() {
    return found.values().stream()
        .sorted(comparing(Fault::file).thenComparing(Fault::line))
        .toList();
  }

  /** Returns a line to follow the faults, if the search has stopped before their end. */
  public Optional<String> remark() {
    return Optional.of("There may be more faults. Correct these first.").filter(any -> isCutShort);
  }

  public boolean isEmpty() {
    return found.isEmpty();
  }

  public void throwIfAny() {
    List<Fault> all = all();
    if (all.size() == 1 && !isCutShort) {
      throw all.get(0);
    } else if (!all.isEmpty()) {
      String lines = all.stream().map(Fault::getMessage).collect(joining("\n"));
      throw new Failure(all.get(0).code(), lines + remark().map(line -> "\n" + line).orElse(""));
    }
  }
}
