/**
 * Works out the names and types of columns from the fields of records.
 *
 * <p>No type is chosen that would change a value. Leading zeros, {@code 1.10} beside {@code 1.1},
 * and a fraction in a field named like an id or a version make a string. Fractions of a fixed
 * length with trailing zeros make a decimal. An object is a map if its keys look like data.
 *
 * <p>With {@code extra-columns: add}, a field gets a column once a row has a value in it, unless it
 * is ignored, feeds a mask or is tested by a drop rule. The type comes from all periods of the
 * batch and never changes, so the order of loading can decide it. The ledger records the column,
 * and from then on no order matters. The column stays through a rollback, and when {@code add} is
 * turned off. Declaring it makes it like any other.
 */
@NullMarked
package restate.rows.infer;

import org.jspecify.annotations.NullMarked;
