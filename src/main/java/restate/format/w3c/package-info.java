/** The W3C extended log format, and Zeek's logs. */
@NullMarked
package restate.format.w3c;

import org.jspecify.annotations.NullMarked;
