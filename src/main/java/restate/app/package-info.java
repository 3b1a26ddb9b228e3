/** The entry points, and the one list of extensions. */
@NullMarked
package restate.app;

import org.jspecify.annotations.NullMarked;
