/**
 * JSON: records in a sequence, in an array, or wrapped in a document.
 *
 * <p>A record of an envelope needs fields that may follow its array, so an {@code EnvelopeScout}
 * for each level of the path reads ahead. {@code RecordCutter} hides the records from Jackson,
 * whose line numbers are then wrong, so a faulty file is parsed again for its refusal.
 */
@NullMarked
package restate.format.json;

import org.jspecify.annotations.NullMarked;
