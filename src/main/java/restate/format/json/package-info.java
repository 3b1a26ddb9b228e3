/** JSON: records in a sequence, in an array, or wrapped in a document. */
@NullMarked
package restate.format.json;

import org.jspecify.annotations.NullMarked;
