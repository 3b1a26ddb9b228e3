/** What an extension can add to restate. Each extension has a folder, and uses no other's. */
@NullMarked
package restate.extension;

import org.jspecify.annotations.NullMarked;
