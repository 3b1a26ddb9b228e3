/** JSON Lines. */
@NullMarked
package restate.input.json;

import org.jspecify.annotations.NullMarked;
