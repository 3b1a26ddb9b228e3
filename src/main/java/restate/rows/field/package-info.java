/**
 * Matching the fields of records to slots, for one record or for a batch.
 *
 * <p>A column with no {@code from} matches a field in any spelling. A name in {@code from} matches
 * exactly, or failing that in any case, so that {@code Osv} and {@code osv} can fill two columns. A
 * field with a dot in its name wins over a path, and one with no name goes by its position, as
 * {@code #1}. Without names, a column takes one position for each field that it reads.
 *
 * <p>The raw text of a reject that could not be split into fields is withheld if the table has a
 * masked or ignored field, since nothing shows where that is.
 */
@NullMarked
package restate.rows.field;

import org.jspecify.annotations.NullMarked;
