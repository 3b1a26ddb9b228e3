/** The landing folder and the archive. */
@NullMarked
package restate.source;

import org.jspecify.annotations.NullMarked;
