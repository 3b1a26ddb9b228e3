package restate.ledger;

/** The bytes that a landing file had while it had this size and time (in epoch milliseconds). */
public record FileFingerprint(String name, String sha256, long size, long modified) {}
