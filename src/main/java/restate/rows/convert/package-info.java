/**
 * Converting values to the types of their columns.
 *
 * <p>A file's unambiguous values settle how its ambiguous ones are read, if they are at least a
 * fifth of them all, or a twentieth and at least 20. A decimal mark must also be ten times as
 * common as the other. A date order may also be settled by the file's period. Thousands separators
 * are never accepted, and digits that could be a date or an epoch time need a format.
 *
 * <p>A zone's abbreviation with several meanings, such as CST or IST, is a reject unless {@code
 * source.zone} is called so at that time, or is one of its offsets. PST is North America's.
 */
@NullMarked
package restate.rows.convert;

import org.jspecify.annotations.NullMarked;
