/** YAML, flags and environment, turned into immutable settings. */
@NullMarked
package restate.config;

import org.jspecify.annotations.NullMarked;
