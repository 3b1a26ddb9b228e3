/** The records that formats give, and their values. */
@NullMarked
package restate.format.record;

import org.jspecify.annotations.NullMarked;
