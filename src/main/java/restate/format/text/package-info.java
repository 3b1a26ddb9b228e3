/** Decompresses and decodes text, and splits it into lines. */
@NullMarked
package restate.format.text;

import org.jspecify.annotations.NullMarked;
