/** Reads a zip or tar file as the files in it, each in its own format and dialect. */
@NullMarked
package restate.format.bundle;

import org.jspecify.annotations.NullMarked;
