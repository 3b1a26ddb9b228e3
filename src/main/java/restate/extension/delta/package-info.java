/**
 * The Delta Lake copy. restate writes its Parquet files from the table's rows, and Delta Kernel
 * writes its log.
 *
 * <p>Each partition has one file, whose name gives its period, the period's version and the Delta
 * commit, as in {@code 2017011201-v2-c17-0.parquet}. A commit's transaction is the ledger's id and
 * the run's number. A copy that is behind catches up in one commit, so the runs in between get no
 * Delta version. An appended column joins the schema in the commit of its rows, while a widened
 * column or struct has every period written again. The table's properties {@code
 * restate.delta.location} and {@code restate.delta.version} say where the copy is, and how far it
 * has come.
 *
 * <p>Only the event time has least and greatest values in the log, so that an erasure finds no
 * values there. A commit is never changed, because Delta dates a version by its file. On S3, Delta
 * cannot stop two writers from making the same version.
 */
@NullMarked
package restate.extension.delta;

import org.jspecify.annotations.NullMarked;
