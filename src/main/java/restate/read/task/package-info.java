/** Divides the reading and the summing of files into tasks, and puts their results together. */
@NullMarked
package restate.read.task;

import org.jspecify.annotations.NullMarked;
