package restate.ledger;

import java.time.Instant;

/** Identifies a run: a command that changed something. {@code by} is {@code user@host}. */
public record RunStamp(long number, String command, Instant started, String by) {}
