/** Files on local disk, HDFS or any other store, through Hadoop's FileSystem. */
@NullMarked
package restate.storage;

import org.jspecify.annotations.NullMarked;
