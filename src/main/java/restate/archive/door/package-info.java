/** Takes files into the archive, clean. */
@NullMarked
package restate.archive.door;

import org.jspecify.annotations.NullMarked;
