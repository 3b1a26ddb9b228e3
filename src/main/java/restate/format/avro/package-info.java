/**
 * Reads Avro container files.
 *
 * <p>Each file is read with its own schema, whose aliases match columns too. Dates are taken as
 * proleptic Gregorian, although old releases of Hive and Spark wrote Julian ones before 1582.
 */
@NullMarked
package restate.format.avro;

import org.jspecify.annotations.NullMarked;
