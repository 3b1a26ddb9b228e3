/**
 * The lock that lets one run at a time write, on a disk or on HDFS.
 *
 * <p>On a disk the lock is the operating system's, and counts as lost if its file is removed or
 * replaced. On HDFS and S3 it is a lease, which a rival takes after watching it stand still for 20
 * s. No clocks are compared.
 */
@NullMarked
package restate.commit.lock;

import org.jspecify.annotations.NullMarked;
