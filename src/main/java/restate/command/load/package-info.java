/**
 * The commands that decide which files a period holds: load, reprocess, rollback and skip.
 *
 * <p>With {@code extra-columns: add}, files are read as with {@code reject}, so a load without new
 * fields pays nothing.
 *
 * <ol>
 *   <li>The first reject for a new field interrupts its period. {@code FieldSurvey} reads that
 *       period's new files with {@code init}'s inference.
 *   <li>{@code NewColumns} proposes columns to the {@code TableDefinition}, and the batch is staged
 *       again. A batch that already has 256 MB of input is committed first. If a period is refused,
 *       its part of the proposal is withdrawn.
 *   <li>The claim lists the columns in a property of the table, alters the table, and records them
 *       in the ledger, in that order.
 * </ol>
 *
 * <p>Each file's read spec has the added columns with which it was read, so a replay never infers
 * anything. A period counts as stale only by its declared columns. Types are not widened
 * afterwards, because Iceberg cannot turn a {@code bigint} into a {@code double} or a {@code
 * string}.
 */
@NullMarked
package restate.command.load;

import org.jspecify.annotations.NullMarked;
