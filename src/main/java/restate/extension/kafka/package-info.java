/**
 * Drains a Kafka topic into landing files. Offsets are kept in the ledger, not in Kafka.
 *
 * <p>A record belongs to the period of its timestamp, or to the current one if it has none or is
 * over five minutes ahead. A period without records gets an empty file, so that it is no gap. Only
 * committed records are read. A partition that was not read to its end has a watermark of its own,
 * while one that is merely idle holds nothing.
 *
 * <p>Records can be lost to retention, to compaction, or to a truncation that the leader epoch
 * shows. The run that finds a loss exits 3, and the ledger keeps the offsets for good. A topic
 * whose settings may not be described is taken for compacted. If the registry cannot be reached,
 * the run keeps the records before that value. An id that it does not know is landed, and becomes a
 * reject.
 */
@NullMarked
package restate.extension.kafka;

import org.jspecify.annotations.NullMarked;
