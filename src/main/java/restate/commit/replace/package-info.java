/** Replaces periods in batches, and finishes interrupted replacements. */
@NullMarked
package restate.commit.replace;

import org.jspecify.annotations.NullMarked;
