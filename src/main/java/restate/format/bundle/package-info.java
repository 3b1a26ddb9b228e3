/**
 * Reads a zip or tar file as the files in it, each in its own format and dialect.
 *
 * <p>{@code BundleReader} opens each data file of a zip or tar file with that file's own format,
 * and numbers the records through. The ledger records each file's dialect by position. A recorded
 * dialect without those is from an earlier release, which read a zip file as one text.
 */
@NullMarked
package restate.format.bundle;

import org.jspecify.annotations.NullMarked;
