/** SQL templates, quoting and results, for any server. */
@NullMarked
package restate.sql;

import org.jspecify.annotations.NullMarked;
