/** How staged rows get into the table. It implements the commit kernel's batch. */
@NullMarked
package restate.table.route;

import org.jspecify.annotations.NullMarked;
