package restate.stage;

/** One ORC file of an attempt. In a file for an INSERT, every row carries the file's number. */
public record StagedFile(int number, int eventHours, long size) {}
