package restate.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.FormatMethod;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import restate.config.Address;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.LedgerPosition;
import restate.model.RowShape;
import restate.storage.TableFolders;

/**
 * Ties one ledger to one table. The table's {@code restate.ledger} property holds the ledger's id
 * and its address. The id identifies the table, and the server's name does not. The table's {@link
 * LedgerPosition} distinguishes the ledger from older copies of itself.
 */
record Ownership(TableFolders folders, Ledger ledger, String server) {

  /** Returns true if the server is not at the address where the ledger last found the table. */
  boolean hasMoved() {
    return ledger.binding().filter(bound -> !bound.server().equals(server)).isPresent();
  }

  void check(Optional<? extends StoredTable> table, ClaimPolicy claim) {
    if (claim == ClaimPolicy.TAKE_OVER) {
      return;
    }
    checkOwner(table, claim);
    boolean rebuilding = claim == ClaimPolicy.REBUILD && ledger.binding().isEmpty();
    Optional<LedgerPosition> lost = lostPosition(table);
    if (lost.isPresent() && !rebuilding && table.flatMap(StoredTable::owner).isPresent()) {
      throw olderThanTable(
          "The table was last changed by its run "
              + lost.get().run()
              + ", which this ledger does not have");
    }
  }

  void checkOwner(Optional<? extends StoredTable> table, ClaimPolicy claim) {
    Optional<String> owner = table.flatMap(StoredTable::owner);
    if (owner.isEmpty()) {
      if (ledger.binding().isPresent()) {
        throw notThisTable(ledger.binding().get(), table.isPresent());
      }
      return;
    }
    List<String> parts = Splitter.on(' ').splitToList(owner.get());
    String address = decode(parts.get(parts.size() - 1));
    boolean here = address.equals(folders.state().uri());
    if (ledger.id().equals(Optional.of(parts.get(0)))) {
      if (!here) {
        checkNotStale(address);
      }

    } else if (here && ledger.binding().isEmpty()) {
      if (claim != ClaimPolicy.REBUILD) {
        throw wrong(
            "%s had a ledger in %s, which is gone. The rows are safe.\nRestore that folder, or"
                + " rebuild the ledger from the table: restate adopt",
            folders.settings().name(), folders.state());
      }
    } else {
      throw wrong(
          "%s on %s belongs to another ledger, in %s.\nPoint state at that folder. If it is lost"
              + " for good: restate adopt --take-over",
          folders.settings().name(), describe(server), Wording.printable(address));
    }
  }

  /** Returns the table's position, if this ledger does not have that entry. */
  Optional<LedgerPosition> lostPosition(Optional<? extends StoredTable> table) {
    return table.flatMap(StoredTable::position).filter(position -> !ledger.holds(position));
  }

  Failure olderThanTable(String evidence) {
    return wrong(
        "The ledger in %s is older than %s, as a restored backup is. %s. Nothing was changed.\nPut"
            + " the newest state folder back. If it is lost, this keeps every row of the table:"
            + " restate adopt --take-over",
        folders.state(), folders.settings().name(), evidence);
  }

  /** Returns the value of the {@code restate.ledger} property for this ledger. */
  String owner() {
    return ledger.establishId()
        + " "
        + URLEncoder.encode(folders.state().uri(), UTF_8).replace("%2F", "/").replace("%3A", ":");
  }

  void bind(TableSchema schema) {
    RowShape shape = schema.shape();
    TableSettings settings = folders.settings();
    Entry.Bound bound =
        new Entry.Bound(
            settings.name(),
            server,
            shape.grain(),
            settings.source().period(),
            schema.layout(),
            shape.keys(),
            shape.limits().microseconds());
    if (!ledger.binding().equals(Optional.of(bound))) {
      ledger.append(bound);
    }
  }

  /** Allows a moved state folder, but fails on an outdated copy, which would undo later runs. */
  private void checkNotStale(String address) {
    long length;
    try {
      Ledger other = ledger.openOther(folders.storage().open(Address.ofUri(address)));
      length = other.id().equals(ledger.id()) ? other.length() : 0;
    } catch (Failure | IllegalArgumentException e) {
      LoggerFactory.getLogger(Ownership.class).debug("Taking {} to be gone", address, e);
      return;
    }
    if (length > ledger.length()) {
      throw wrong(
          "The ledger in %s is an older copy of the one in %s.\nPoint state at that one.",
          folders.state(), Wording.printable(address));
    }
    // Two catalogs would each delete files of the one folder that the other still needs.
    if (length > 0 && hasMoved() && folders.settings().isIceberg()) {
      throw wrong(
          "The ledger in %s is a copy of the one in %s, and the catalog is another too. The table's"
              + " files are still those of the original.\nUse the original. If it is no longer in"
              + " use, take its ledger folder away.",
          folders.state(), Wording.printable(address));
    }
  }

  private Failure notThisTable(Entry.Bound bound, boolean exists) {
    return wrong(
        "The ledger in %s belongs to %s on %s. On %s that table %s.\nCheck %s. If the table was"
            + " dropped or replaced on purpose: restate adopt --take-over",
        folders.state(),
        bound.table(),
        describe(bound.server()),
        describe(server),
        exists ? "does not name this ledger" : "does not exist",
        folders.settings().isIceberg()
            ? "iceberg.catalog and $RESTATE_HOME"
            : "hive.url, --url and $RESTATE_URL");
  }

  private static String describe(String server) {
    return server.equals(Entry.Bound.LOCAL) ? "the local Hive" : Wording.printable(server);
  }

  private static String decode(String address) {
    try {
      return URLDecoder.decode(address, UTF_8);
    } catch (IllegalArgumentException e) {
      return address;
    }
  }

  @FormatMethod
  private static Failure wrong(String format, Object... values) {
    return new Failure(ErrorCode.WRONG_LEDGER, String.format(Locale.ROOT, format, values));
  }
}
