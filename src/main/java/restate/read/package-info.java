/** Turning the files of a period into data files, and into the version that describes them. */
@NullMarked
package restate.read;

import org.jspecify.annotations.NullMarked;
