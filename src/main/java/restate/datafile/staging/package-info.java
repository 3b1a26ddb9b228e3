/** Sorts a period into the data files of one attempt. */
@NullMarked
package restate.datafile.staging;

import org.jspecify.annotations.NullMarked;
