package restate.model;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Marks a stored field that earlier releases did not write. If the field is missing, it is read as
 * null or false. A record that lacks any other field is unreadable.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface Omittable {}
