/**
 * Scalar SQL expressions over typed values.
 *
 * <p>Calcite parses an expression and derives the types of numbers. Each call in its tree is then
 * bound to a library's function. Calcite's planner and code generator are not used: they keep only
 * milliseconds, cannot limit a regular expression, and are slow to start.
 *
 * <p>A term is evaluated on objects, and that defines its result. A batch takes a short cut, a
 * column at a time ({@code Cells}). Common functions work on the cells and their UTF-8 directly,
 * and any other term makes its cells from objects, once for a value that repeats. A row with an
 * unusual value or a fault is left to the objects. {@code BatchFormulaTest} requires the same rows
 * either way.
 *
 * <p>The ledger has only an expression's text. {@code src/test/resources/expressions.txt} pins the
 * results, so that an upgrade cannot change a replay unnoticed.
 *
 * <p>That file also has Hive 4.0.1's results. Where Hive would wrap around, guess or give null, an
 * expression fails. Integers have 64 bits, and a quotient of decimals must be rounded. Text is
 * compared with a number exactly, and text with a zone is converted to UTC. An integer cast to a
 * timestamp is seconds. Whatever Hive and Spark read differently is refused, such as a doubled
 * quote in a string, or {@code ||} beside arithmetic without parentheses.
 */
@NullMarked
package restate.expression;

import org.jspecify.annotations.NullMarked;
