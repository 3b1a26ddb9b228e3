package restate.ledger;

/**
 * The checksum that a landing file had at a given size and modification time (in epoch
 * milliseconds).
 */
public record FileFingerprint(String name, String sha256, long size, long modified) {}
