/**
 * The interfaces through which an extension adds to restate. Each extension has its own package,
 * and uses no other extension.
 */
@NullMarked
package restate.extension;

import org.jspecify.annotations.NullMarked;
