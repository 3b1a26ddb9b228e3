package restate.command.load.watch;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import restate.command.load.Round;
import restate.error.Failure;
import restate.extension.TableContext;
import restate.report.RunReport;

/** The tables that a {@link Watcher} loads, by the names of their configuration files. */
public interface Configurations {
  /** Returns the files as they are now. */
  List<String> files();

  Path path(String file);

  /** Does some work with the file's table and login, and returns any way in which it failed. */
  Optional<Failure> withTable(String file, Supplier<Optional<Failure>> work);

  /** Reads the configuration anew. Call it within {@link #withTable}. */
  TableContext read();

  /** Runs {@code load}, without waiting for the lock. */
  RunReport load(TableContext table, Round round);

  /** Is told how each attempt to load has ended. There is no report if no run began. */
  void ended(String file, Optional<RunReport> report, Optional<Failure> failure);

  boolean isStopping();
}
