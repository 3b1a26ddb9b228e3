package restate.command.expire;

import java.util.List;
import restate.ledger.RetentionCutoffs;
import restate.model.PeriodId;
import restate.report.RunReport;

/**
 * What {@code expire} removed, or would remove.
 *
 * @param floors the retention cut-offs, before which everything has expired
 * @param files the number of archived files and files of rejects
 * @param spared periods whose files are past retention but still needed
 */
public record ExpiryResult(
    RetentionCutoffs floors,
    long rows,
    int partitions,
    int rejectPartitions,
    int files,
    long bytes,
    List<PeriodId> spared)
    implements RunReport.Detail {}
