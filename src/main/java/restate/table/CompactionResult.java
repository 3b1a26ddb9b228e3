package restate.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.base.Strings;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.RowShape;
import restate.report.RunReport;

/**
 * What {@code compact} did, or would do.
 *
 * @param filesAfter null until every partition is done
 */
public record CompactionResult(List<Part> partitions, long filesBefore, @Nullable Long filesAfter)
    implements RunReport.Detail {
  /** The progress of a partition's compaction. */
  public enum State {
    PLANNED,
    /** Hive has the request, and has not yet both merged the files and removed the old ones. */
    REQUESTED,
    DONE,
    /** Its files have left the hidden folder of release 0.2.0. */
    MOVED,
    /** Hive saw nothing to gain, as with the several files of one large write. */
    DECLINED,
    FAILED
  }

  /**
   * The result for one partition.
   *
   * @param partition its name, as in {@code dt=2017-01-11/hr=23}
   * @param eventHour the first that it covers, or null if no key is a time
   * @param processTime null unless that is a key
   */
  public record Part(
      String partition,
      @Nullable EventHour eventHour,
      @Nullable String processTime,
      State state,
      long filesBefore,
      @Nullable Long filesAfter,
      @JsonIgnore boolean hasUsualKeys) {
    public static Part of(
        RowShape shape, Partition partition, State state, long before, @Nullable Long after) {
      return new Part(
          shape.keys().path(partition),
          shape.keys().startOf(partition, shape.grain()).orElse(null),
          Strings.emptyToNull(partition.period()),
          state,
          before,
          after,
          shape.hasUsualKeys());
    }
  }

  public static CompactionResult of(List<Part> parts) {
    boolean done = parts.stream().allMatch(part -> part.filesAfter() != null);
    return new CompactionResult(
        parts,
        parts.stream().mapToLong(Part::filesBefore).sum(),
        done ? parts.stream().mapToLong(part -> requireNonNull(part.filesAfter())).sum() : null);
  }
}
