/** Takes the records with some values out of everything that restate keeps, for good. */
@NullMarked
package restate.command.erase;

import org.jspecify.annotations.NullMarked;
