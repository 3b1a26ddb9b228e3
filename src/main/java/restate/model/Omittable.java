package restate.model;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Marks a stored field that earlier releases did not write. Where it is left out it reads as null
 * or false. Any other field that is left out makes its record unreadable.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface Omittable {}
