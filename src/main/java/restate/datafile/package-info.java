/** The seam between typed rows and the file formats that tables keep them in. */
@NullMarked
package restate.datafile;

import org.jspecify.annotations.NullMarked;
