package restate.table;

import java.io.IOException;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.Entry;
import restate.model.AddedColumns;
import restate.storage.Json;

/**
 * The columns that loads have added to a table. A property of the table lists them before it is
 * altered, and the ledger afterwards. So a run that stops in between, or a ledger that is lost,
 * leaves no column that nothing accounts for.
 *
 * @param proposed those that the next claim is to add
 */
record ColumnAdditions(TableAccess access, AddedColumns proposed) {
  private static final String PROPERTY = "restate.added-columns";

  AddedColumns all(Optional<? extends StoredTable> table) {
    return recorded().plus(listedIn(table)).plus(proposed);
  }

  /** The value is JSON in Base64, since Hive does not describe every character as it was set. */
  Map<String, String> lackingProperties(Optional<? extends StoredTable> table) {
    return listedIn(table).equals(all(table))
        ? Map.of()
        : Map.of(PROPERTY, Base64.getEncoder().encodeToString(Json.bytes(all(table))));
  }

  /** Records the columns, once the table has them. Returns this without its proposal. */
  ColumnAdditions record(Optional<? extends StoredTable> table) {
    if (!recorded().equals(all(table))) {
      access.lockCheck().run();
      access.ledger().append(new Entry.Columns(all(table)));
    }
    return new ColumnAdditions(access, AddedColumns.NONE);
  }

  private AddedColumns recorded() {
    return access.ledger().settings().addedColumns();
  }

  private static AddedColumns listedIn(Optional<? extends StoredTable> table) {
    return table.map(ColumnAdditions::listedIn).orElse(AddedColumns.NONE);
  }

  static AddedColumns listedIn(StoredTable table) {
    String value = table.properties().get(PROPERTY);
    try {
      return value == null
          ? AddedColumns.NONE
          : Json.MAPPER.readValue(Base64.getDecoder().decode(value), AddedColumns.class);
    } catch (IOException | IllegalArgumentException e) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          "The table's property "
              + PROPERTY
              + " is damaged. Unset it, and the next load sets it again.",
          e);
    }
  }
}
