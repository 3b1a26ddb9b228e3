package restate.ledger;

/**
 * What an archived file was when it was delivered.
 *
 * @param checksum its checksum then. That of a file system does not hold for a copy on another.
 */
public record FileOrigin(String checksum) {}
