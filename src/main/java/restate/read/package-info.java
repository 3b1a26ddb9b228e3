/** Turns a file's bytes into typed rows or rejects. The only judge of what a value means. */
@NullMarked
package restate.read;

import org.jspecify.annotations.NullMarked;
