/** Keeps a table in a serving database equal to a rollup, through JDBC. */
@NullMarked
package restate.extension.export;

import org.jspecify.annotations.NullMarked;
