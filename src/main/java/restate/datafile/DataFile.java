package restate.datafile;

import restate.storage.Location;

/**
 * A finished file of rows.
 *
 * @param size its length in bytes
 */
public record DataFile(Location location, long rows, long size) {}
