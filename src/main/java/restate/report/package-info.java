/** What a run tells its user: its progress while it works, and its report at the end. */
@NullMarked
package restate.report;

import org.jspecify.annotations.NullMarked;
