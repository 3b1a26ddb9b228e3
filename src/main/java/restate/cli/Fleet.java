package restate.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.MDC;
import restate.config.CommandLineOverrides;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/** The tables of {@code --config DIR}. They take turns, and one's failure stops no other. */
final class Fleet {
  /** The key under which log lines get the name of the configuration that they are about. */
  static final String LOG_KEY = "config";

  /**
   * Exit statuses, worst first. A held lock is last, as it only means that another run is at work.
   */
  private static final List<Integer> WORST_FIRST = List.of(1, 4, 3, 2, 6, 5);

  private final Restate restate;
  private final List<String> files;

  /** Work on the table that {@code restate} is then set to. */
  interface Turn {
    Optional<Failure> take(String file);
  }

  private Fleet(Restate restate, List<String> files) {
    this.restate = restate;
    this.files = files;
  }

  /** Returns the tables of the folder that the configuration names, unless it names a file. */
  static Optional<Fleet> of(Restate restate, CommandLineOverrides flags) {
    Optional<Path> folder =
        restate.namedConfig().filter(name -> Files.isDirectory(restate.path(name))).map(Path::of);
    if (folder.isEmpty()) {
      return Optional.empty();
    }
    if (Stream.of(flags.table(), flags.landing(), flags.state()).anyMatch(Optional::isPresent)) {
      throw new Failure(
          ErrorCode.USAGE,
          "--table, --landing and --state are for one table, and the configuration is a folder.\nName one file with --config.");
    }
    return Optional.of(
        new Fleet(
            restate, requireTables(restate, folder.get()).stream().map(Path::toString).toList()));
  }

  /** Returns true for a file that is only there to be extended. */
  static boolean isDefaults(Path file) {
    return String.valueOf(file.getFileName()).startsWith("_");
  }

  /** Returns the configurations of a folder's tables, in order. */
  static List<Path> tablesIn(Restate restate, Path folder) {
    try (Stream<Path> all = Files.list(restate.path(folder.toString()))) {
      return all.map(file -> String.valueOf(file.getFileName()))
          .filter(name -> name.matches("[^.].*\\.ya?ml"))
          .sorted()
          .map(folder::resolve)
          .filter(file -> !isDefaults(file))
          .toList();
    } catch (IOException e) {
      throw new Failure(
          ErrorCode.CONFIG, "Cannot list " + folder + ": " + Failure.reason(e) + ".", e);
    }
  }

  static List<Path> requireTables(Restate restate, Path folder) {
    List<Path> files = tablesIn(restate, folder);
    if (files.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "There is no *.yaml in "
              + Wording.printable(folder.toString())
              + ". Put one configuration there for each table, under a name that does not start with _.");
    }
    return files;
  }

  List<String> files() {
    return files;
  }

  /**
   * Gives each of these tables its turn, and returns the failures by file. A signal ends the round.
   */
  NavigableMap<String, Failure> takeTurns(Collection<String> some, Turn turn) {
    NavigableMap<String, Failure> failures = new TreeMap<>();
    restate.kinds.forEach(kind -> kind.shareConnections(true));
    try {
      for (String file : some) {
        try (MDC.MDCCloseable named = MDC.putCloseable(LOG_KEY, Wording.printable(file))) {
          restate
              .withTable(file, () -> turn.take(file))
              .ifPresent(failure -> failures.put(file, failure));
        }
        restate.kinds.forEach(kind -> kind.endTurn(!failures.containsKey(file)));
        if (restate.isCancelled()) {
          failures.put(file, Failures.stopped(null));
          break;
        }
      }
    } finally {
      restate.kinds.forEach(kind -> kind.shareConnections(false));
    }
    return failures;
  }

  /** Returns all the failures as one, which has the code of the worst. */
  static Optional<Failure> worstOf(NavigableMap<String, Failure> failures) {
    StringJoiner all = new StringJoiner("\n\n");
    failures.forEach(
        (file, failure) -> all.add(Wording.printable(file) + ": " + failure.getMessage()));
    return failures.values().stream()
        .min(Comparator.comparing(failure -> WORST_FIRST.indexOf(failure.code().exitStatus())))
        .map(worst -> new Failure(worst.code(), all.toString(), worst.getCause()));
  }
}
