/** The lock that lets one run at a time write, on a disk or on HDFS. */
@NullMarked
package restate.commit.lock;

import org.jspecify.annotations.NullMarked;
