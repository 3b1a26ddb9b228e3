package restate.table;

import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import restate.datafile.staging.StagingFiles;
import restate.ledger.Version;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.Reject;

/** Replaces all rows of some periods with those of new data files. */
public interface Replacement extends TableChange, AutoCloseable {
  /** Gives the rejects of a version, which the table keeps beside its rows. */
  interface Rejects {
    void forEach(Version version, Consumer<Reject> action);
  }

  /** Returns the place where the periods' new rows are to be written. */
  StagingFiles files();

  /**
   * Returns true if the table has this current version's rows, as they were committed, in files
   * that can stay. A replacement that only adds rows to it may then stage just those, and be {@link
   * PeriodReplacement#appending}.
   */
  default boolean canAppendTo(Version current) {
    return false;
  }

  /**
   * Returns the periods whose rows are known, without reading them, to be as they were committed.
   *
   * @param near where the periods may have rows
   */
  Set<PeriodId> untouched(List<PeriodReplacement> periods, Set<PeriodHour> near);

  /** Returns where these periods have rows now, if the table can tell without a full scan. */
  default Set<PeriodHour> hoursOf(List<PeriodReplacement> periods) {
    return Set.of();
  }

  /** Throws a {@link Refusal} if the table cannot replace this period without harm. */
  default void checkReplaceable(PeriodReplacement period) {}

  /**
   * Settles which periods are replaced, and makes sure that the table can use their files. The
   * caller then claims the table, before {@link #prepare}.
   */
  void replace(List<PeriodReplacement> periods);

  /**
   * After {@link #publish} has failed, returns the periods for which it did so because another
   * writer has given them files since {@link #hoursOf}. The table is then unchanged. The caller may
   * look at their rows again, and go on from {@link #replace}.
   */
  default Set<PeriodId> changedMeanwhile() {
    return Set.of();
  }

  /** Returns the id of the snapshot that was published, if the table has snapshots. */
  default OptionalLong snapshot() {
    return OptionalLong.empty();
  }

  /** Deletes the files that no unfinished change needs. */
  @Override
  void close();
}
