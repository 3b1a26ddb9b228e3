/** Where a table keeps each row's process time, and how a period is replaced there. */
@NullMarked
package restate.table.layout;

import org.jspecify.annotations.NullMarked;
