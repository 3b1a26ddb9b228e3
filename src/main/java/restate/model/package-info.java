/** Immutable values that all other packages share: columns, types, periods and event hours. */
@NullMarked
package restate.model;

import org.jspecify.annotations.NullMarked;
