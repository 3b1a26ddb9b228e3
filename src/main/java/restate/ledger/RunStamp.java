package restate.ledger;

import java.time.Instant;

/** A command that changed something. {@code by} is {@code user@host}. */
public record RunStamp(long number, String command, Instant started, String by) {}
