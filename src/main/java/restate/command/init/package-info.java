/**
 * Writes a first configuration, from sample files or from a table.
 *
 * <p>Of the readings of a time in the files' paths, the one wins that fits most files and lies
 * nearest to their rows. Of the times in a record, that of the event wins over those of sending,
 * receiving or updating, and among change records that of the change. An array holds the records if
 * its elements have times and the object around it is no event. What the sample does not settle is
 * asked for, or left for a load to refuse.
 *
 * <p>The draft has {@code route: direct} if the test of {@code doctor} passes. A local Hive that
 * has never run is not started for that, because the route always works there.
 */
@NullMarked
package restate.command.init;

import org.jspecify.annotations.NullMarked;
