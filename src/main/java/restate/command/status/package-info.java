/** Reports what the ledger and the landing folder say, without connecting to Hive. */
@NullMarked
package restate.command.status;

import org.jspecify.annotations.NullMarked;
