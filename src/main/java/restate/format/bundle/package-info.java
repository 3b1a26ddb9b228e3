/**
 * Reads a zip or tar file as the files in it, each in its own format and dialect.
 *
 * <p>{@code BundleReader} opens each data file of a zip or tar file with that file's own format,
 * and numbers the records through. The ledger records each file's dialect by position. A recorded
 * dialect without those is from an earlier release, which read a zip file as one text.
 *
 * <p>Hidden files, jobs' markers and drafts, documents, manifests and checksums are left out. If
 * such an entry has rows of the table, the whole file is refused, so that none is lost. It is also
 * refused if its data files differ in format, or only some of them have a header.
 */
@NullMarked
package restate.format.bundle;

import org.jspecify.annotations.NullMarked;
