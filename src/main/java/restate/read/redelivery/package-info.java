/**
 * Finds rows that are delivered again in another file, from a sample of each file.
 *
 * <p>The samples that show a redelivery are taken while a file is parsed. A row's hash starts with
 * that of its event time, so most rows are left out of the sample without a look at their values.
 */
@NullMarked
package restate.read.redelivery;

import org.jspecify.annotations.NullMarked;
