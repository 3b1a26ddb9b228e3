package restate.extension;

/**
 * A place in which erased values may outlast an erasure.
 *
 * @param until when they go, or what makes them go
 */
public record Remainder(String what, String until) {}
