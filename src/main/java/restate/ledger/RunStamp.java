package restate.ledger;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import restate.model.Omittable;

/**
 * Identifies a run: a command that changed something.
 *
 * @param by {@code user@host}
 * @param reason the text of {@code --reason}, if it was given
 */
public record RunStamp(
    long number, String command, Instant started, String by, @Omittable @Nullable String reason) {}
