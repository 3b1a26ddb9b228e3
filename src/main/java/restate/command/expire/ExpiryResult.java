package restate.command.expire;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.ledger.RetentionCutoffs;
import restate.model.PeriodId;
import restate.report.RunReport;

/**
 * What {@code expire} removed, or would remove.
 *
 * @param floors the retention cut-offs, before which everything has expired
 * @param snapshots the number of old snapshots, or null unless the table is in Iceberg
 * @param files the number of archived files and files of rejects
 * @param spared periods whose files are past retention but still needed
 */
public record ExpiryResult(
    RetentionCutoffs floors,
    long rows,
    int partitions,
    int rejectPartitions,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer snapshots,
    int files,
    long bytes,
    List<PeriodId> spared)
    implements RunReport.Detail {}
