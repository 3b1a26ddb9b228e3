package restate.command.status;

import com.google.common.collect.Comparators;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import restate.error.Failure;
import restate.error.Wording;

/** The verdicts on some tables, in the order of their configuration files. */
public record FleetStatus(List<Table> tables) {
  /**
   * One table. It has its health, or else the failure that kept it from being examined.
   *
   * @param config its configuration file, if commands need to name that
   */
  public record Table(
      Optional<String> config, Optional<TableHealth> health, Optional<Failure> failure) {
    public String name() {
      return health.map(found -> found.status().table().toString()).or(() -> config).orElse("");
    }

    public boolean isHealthy() {
      return health.isPresent() && gravest().isEmpty();
    }

    Optional<TableHealth.Kind> gravest() {
      return health
          .flatMap(found -> found.problems().stream().findFirst())
          .map(TableHealth.Problem::kind);
    }

    /** Returns a word or two for the gravest problem. */
    public String verdict() {
      return gravest()
          .map(kind -> Wording.label(kind).replace('-', ' '))
          .orElse(health.isPresent() ? "healthy" : "unreadable");
    }

    /** Returns how long ago its newest period ended, roughly. */
    public String age() {
      Long seconds = health.map(found -> found.status().ageSeconds()).orElse(null);
      if (seconds == null) {
        return health.isPresent() ? "never" : "";
      }
      long minutes = Math.max(seconds, 0) / 60;
      long hours = minutes / 60;
      if (hours >= 48) {
        return Wording.number(hours / 24) + " d ago";
      }
      return hours < 2 ? minutes + " min ago" : hours + " h ago";
    }

    /** Returns the commands to run next, ready to be pasted. */
    public List<String> next() {
      String start =
          config.map(file -> "restate --config " + Wording.shellWord(file)).orElse("restate");
      return health.map(TableHealth::next).orElse(List.of("restate doctor")).stream()
          .map(command -> start + command.substring("restate".length()))
          .toList();
    }
  }

  public List<Table> worstFirst() {

    return tables.stream()
        .sorted(
            Comparator.comparing((Table table) -> table.health().isPresent())
                .thenComparing(Table::gravest, Comparators.emptiesLast(Comparator.naturalOrder()))
                .thenComparing(Table::name))
        .toList();
  }

  public String headline() {
    long ill = tables.stream().filter(table -> !table.isHealthy()).count();
    if (tables.size() == 1) {
      return ill == 0 ? "The table is healthy." : "The table needs attention.";
    }
    return ill == 0
        ? "All " + tables.size() + " tables are healthy."
        : ill + " of " + tables.size() + " tables " + (ill == 1 ? "needs" : "need") + " attention.";
  }
}
