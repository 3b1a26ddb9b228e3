/**
 * JSON: records in a sequence, in an array, or wrapped in a document.
 *
 * <p>A record of an envelope needs fields that may follow its array, so an {@code EnvelopeScout}
 * for each level of the path reads ahead. {@code RecordCutter} hides the records from Jackson,
 * whose line numbers are then wrong, so a faulty file is parsed again for its refusal.
 *
 * <p>An envelope that is empty, or whose array is empty or null, has no records. So has an inner
 * object that lacks its array, which is how OpenTelemetry writes an empty one, unless it has
 * another list of objects. That, and an envelope with other fields but not the path, is one reject.
 * The records of a CloudWatch control message count as dropped.
 */
@NullMarked
package restate.format.json;

import org.jspecify.annotations.NullMarked;
