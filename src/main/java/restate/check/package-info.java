/** Reports on files and on rejected rows, without Hive. */
@NullMarked
package restate.check;

import org.jspecify.annotations.NullMarked;
