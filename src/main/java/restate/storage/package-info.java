/** Files on a disk or a Hadoop file system, their checksums, and the threads that work on them. */
@NullMarked
package restate.storage;

import org.jspecify.annotations.NullMarked;
