package restate.simulation;

import java.util.List;
import java.util.Map;
import restate.ledger.RetentionCutoffs;
import restate.model.PeriodHour;
import restate.storage.Storage;
import restate.table.TableCatalog;

/** The kind of table in a {@link World}: its server as the processes reach it, and its checks. */
interface TableUnderTest {
  /** Returns one process's way to the server, on which things go wrong. */
  TableCatalog connect(SimulatedProcess process, Storage storage);

  /** Returns the ids of restate's rows. */
  Map<PeriodHour, List<String>> rows();

  /** Returns true if periods are columns, and so may share a file. */
  boolean periodsShareFiles();

  /** Lets other users of the table act before a race, or in the next so many milliseconds. */
  void shareWithOthers(int window);

  /** Checks what must hold at any moment. */
  void check();

  /** Checks what must hold whenever no change is under way. */
  void checkAtRest();

  void checkExpired(RetentionCutoffs cutoffs);

  /** Fails if an attempt has left a note or a file behind. */
  void checkNothingIsLeft();
}
