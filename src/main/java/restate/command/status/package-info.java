/** What the ledger and the landing folder say, without Hive. */
@NullMarked
package restate.command.status;

import org.jspecify.annotations.NullMarked;
