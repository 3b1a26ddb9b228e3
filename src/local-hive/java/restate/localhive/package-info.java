/** The local HiveServer2: runs in its own JVM, with its folder as the working directory. */
@NullMarked
package restate.localhive;

import org.jspecify.annotations.NullMarked;
