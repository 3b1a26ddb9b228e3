package restate.table;

import org.jspecify.annotations.Nullable;

/**
 * Text to paste, which opens the table in another engine. It has no secret.
 *
 * @param note says where the text goes, or why there is none
 * @param text null if the engine cannot open the table
 */
public record EngineSnippet(String engine, String note, @Nullable String text) {}
