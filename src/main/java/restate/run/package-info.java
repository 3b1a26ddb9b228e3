/** What every writing command shares: the table, intents, publishing, commits and recovery. */
@NullMarked
package restate.run;

import org.jspecify.annotations.NullMarked;
