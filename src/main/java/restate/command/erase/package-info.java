/**
 * Takes the records with some values out of everything that restate keeps, for good. {@link
 * restate.command.erase.Erase} lists the steps, and {@code archive.erasure} says which records go.
 *
 * <p>The ledger keeps a salted hash and the length of each value, so that later files are cleaned
 * too. A refusal that quotes a value loses its message, and values of six characters or more leave
 * the reasons that people gave. Names of files, drop rules, expressions and definitions of rollups
 * stay as they are, because replays need them. A value in one of those is named in the receipt.
 *
 * <p>The archive may not give a period's rows, because its files have expired, it was adopted, or a
 * column has since been dropped or renamed. Its other rows are then copied out of the table into
 * {@code _recovered.jsonl}. Such a period loses its list of rejects, and {@code reprocess --all}
 * passes it over.
 *
 * <p>Each case of a masked value has another mask, so other cases are found only where the archive
 * still has the files. What restate wrote and cannot clean makes the command exit 6. The producer's
 * landing files are only named.
 */
@NullMarked
package restate.command.erase;

import org.jspecify.annotations.NullMarked;
