/** Tests the set-up without loading anything. */
@NullMarked
package restate.command.doctor;

import org.jspecify.annotations.NullMarked;
