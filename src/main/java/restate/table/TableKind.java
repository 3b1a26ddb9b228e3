package restate.table;

import restate.config.Configuration;
import restate.storage.Login;

/** A kind of table. Its folder holds all of it, and one line in {@code InstalledTables} adds it. */
public interface TableKind {
  /** Returns true if the configuration asks for a table of this kind. */
  boolean serves(Configuration configuration);

  /** Returns the configured catalog, which connects on first use. */
  TableCatalog catalog(Configuration configuration, Login login);

  /** Lets the tables of one process take turns on a connection, or ends that. */
  default void shareConnections(boolean share) {}

  /** Ends one table's turn on the shared connections. */
  default void endTurn(boolean succeeded) {}
}
