/** The step that gives each column its value from the fields that it reads. */
@NullMarked
package restate.rows.map;

import org.jspecify.annotations.NullMarked;
