/**
 * The append-only record of runs, and what it says about each period.
 *
 * <p>Only the entries that release 0.2.0 must refuse have format 2:
 *
 * <ul>
 *   <li>The {@code bound} of a {@code files} or {@code iceberg} table.
 *   <li>An entry with a version that 0.2.0 would replay to other rows. Such a version uses {@code
 *       sql}, {@code stored: false}, {@code extra-columns: add}, {@code keep: last}, the fields of
 *       an envelope or of {@code key=value} folders, a zip or tar file, a file landed from Kafka,
 *       or Parquet's INT96 times as wall-clock times.
 *   <li>An {@code intent} that has {@code "continues": {"<period>": <entry number>}} beside {@code
 *       entry}. That period's version then lists only the files that it adds to its version in the
 *       earlier entry. restate writes this once a period has more than eight files, so that a feed
 *       of many small loads does not repeat the whole list each time.
 * </ul>
 *
 * <p>Each change in an {@code intent} or {@code adoption} describes a complete version. It lists
 * every file with its checksum, size, record count, read settings and detected dialect. It also
 * lists the number of rows in each event hour, including expired rows, the dropped and erased
 * records, the duplicates, the nulls in each column, and the other periods whose duplicates it
 * {@code affects}.
 *
 * <p>An entry that {@code erase} has changed keeps its earlier checksum in {@code first_checksum},
 * so that the table and any mirror still recognize it.
 *
 * <p>restate writes an entry under a temporary name, syncs it, and renames it to a number that is
 * still free. If the last entry is truncated even so, restate treats it as never written.
 *
 * <p>Damage to any other entry stops the command that reads it, because the entries after it cannot
 * be trusted. Entries that the checkpoint covers are read only when their period is needed, and by
 * {@code verify} and {@code history}, so other commands may not notice such damage.
 */
@NullMarked
package restate.ledger;

import org.jspecify.annotations.NullMarked;
