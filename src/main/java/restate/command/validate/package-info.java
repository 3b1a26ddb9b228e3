/**
 * {@code validate}: checks configurations, alone and against each other, and opens nothing else.
 *
 * <p>It has no rules of its own for one table. {@code Configuration} finds what the parsers refuse,
 * and {@code SettingsCheck} what a load refuses before it connects.
 */
@NullMarked
package restate.command.validate;

import org.jspecify.annotations.NullMarked;
