/** Reports on files and on rejected rows, without Hive. */
@NullMarked
package restate.command.check;

import org.jspecify.annotations.NullMarked;
