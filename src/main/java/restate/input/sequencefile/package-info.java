/** Hadoop's SequenceFile. */
@NullMarked
package restate.input.sequencefile;

import org.jspecify.annotations.NullMarked;
