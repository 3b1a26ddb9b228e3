/** The step that masks columns, and the rules that add masks to older read specs. */
@NullMarked
package restate.rows.mask;

import org.jspecify.annotations.NullMarked;
