/** Turns YAML, flags and the environment into immutable settings. */
@NullMarked
package restate.config;

import org.jspecify.annotations.NullMarked;
