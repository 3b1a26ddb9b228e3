/**
 * Divides the reading and the summing of files into tasks, and puts their results together.
 *
 * <p>With {@code read-on: yarn}, {@code PeriodReader} hands a period's files to tasks, which call
 * the same {@code RowReader} and {@code PeriodWriter}. The client then goes through their counts
 * and rejects file by file, as if it were reading, so one piece of code judges a period wherever it
 * was read. This package knows nothing of YARN. {@code read/yarn} runs them.
 *
 * <p>Tasks use no Hadoop output committer. An attempt writes its result last, and the client takes
 * one result for each task. {@code unique} needs no shuffle, because the client already keeps every
 * period's keys for the window.
 */
@NullMarked
package restate.read.task;

import org.jspecify.annotations.NullMarked;
