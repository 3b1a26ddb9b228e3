/**
 * Scalar SQL expressions over typed values.
 *
 * <p>Calcite parses an expression and derives the types of numbers. Each call in its tree is then
 * bound to a library's function. Calcite's planner and code generator are not used: they keep only
 * milliseconds, cannot limit a regular expression, and are slow to start.
 */
@NullMarked
package restate.expression;

import org.jspecify.annotations.NullMarked;
