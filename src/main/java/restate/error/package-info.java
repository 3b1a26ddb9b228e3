/** Failures with a stable code and an exit status, and keeping secrets out of their text. */
@NullMarked
package restate.error;

import org.jspecify.annotations.NullMarked;
