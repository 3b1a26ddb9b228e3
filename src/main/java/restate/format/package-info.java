/** Turns bytes into records. Each format has a folder. */
@NullMarked
package restate.format;

import org.jspecify.annotations.NullMarked;
