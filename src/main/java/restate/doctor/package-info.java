/** Tests the set-up without loading anything. */
@NullMarked
package restate.doctor;

import org.jspecify.annotations.NullMarked;
