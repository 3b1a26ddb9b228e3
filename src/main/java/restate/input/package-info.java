/** Turns a file's bytes into typed rows and rejects. Each format has a folder. */
@NullMarked
package restate.input;

import org.jspecify.annotations.NullMarked;
