/** Lines that a regular expression splits into fields. */
@NullMarked
package restate.format.regex;

import org.jspecify.annotations.NullMarked;
