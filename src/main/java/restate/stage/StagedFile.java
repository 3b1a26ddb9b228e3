package restate.stage;

/** One ORC file of an attempt. Each of its rows carries its number. */
public record StagedFile(int number, int eventHours, long size) {}
