package restate.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One typed row.
 *
 * @param line the line or record number in its file, or 0 if it has none
 * @param values in table order; they must not be changed
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are neither compared nor copied.
public record Row(long line, Instant eventTime, @Nullable Object[] values) {}
