/** Sorting the rows of periods into an attempt's files, on the worker threads. */
@NullMarked
package restate.datafile.staging;

import org.jspecify.annotations.NullMarked;
