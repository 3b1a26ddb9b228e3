/** Lines that a regular expression splits into fields. */
@NullMarked
package restate.input.regex;

import org.jspecify.annotations.NullMarked;
