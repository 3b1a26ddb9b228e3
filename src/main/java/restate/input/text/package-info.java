/** Decompresses and decodes text, and splits it into lines. */
@NullMarked
package restate.input.text;

import org.jspecify.annotations.NullMarked;
