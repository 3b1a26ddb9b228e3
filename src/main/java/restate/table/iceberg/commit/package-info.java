/** Changes an Iceberg table atomically, and fences off earlier attempts. */
@NullMarked
package restate.table.iceberg.commit;

import org.jspecify.annotations.NullMarked;
