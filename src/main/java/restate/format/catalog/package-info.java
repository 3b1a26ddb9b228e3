/** Lists the formats, and finds out which one a file has. */
@NullMarked
package restate.format.catalog;

import org.jspecify.annotations.NullMarked;
