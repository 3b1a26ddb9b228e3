package restate.command.status;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.RunStamp;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.report.ReportSection;

/** The runs, oldest first, with the versions that each made. */
public record History(List<PastRun> runs) {
  /**
   * One run.
   *
   * @param by the user who ran it
   * @param interrupted the periods that it began to change and did not commit
   * @param upkeep what else it did, such as an expiry or a compaction
   * @param sections what the extensions report about it
   */
  public record PastRun(
      long run,
      String command,
      Instant started,
      String by,
      @Nullable String reason,
      List<PastVersion> versions,
      NavigableSet<PeriodId> interrupted,
      List<SkippedFile> skipped,
      NavigableSet<String> upkeep,
      @JsonIgnore List<ReportSection> sections)
      implements ReportSection.Holder {}

  /**
   * One version of a period.
   *
   * @param restores the version that a rollback brought back
   * @param snapshot the id of the Iceberg snapshot that committed it, or null on Hive and for an
   *     adopted version. It is text, since JSON's readers would round the number.
   */
  public record PastVersion(
      PeriodId processTime,
      int version,
      Version.Kind kind,
      @Nullable Integer restores,
      boolean current,
      long rows,
      long rejected,
      long dropped,
      long duplicates,
      long erased,
      @Nullable String snapshot,
      List<PastFile> files) {}

  /** One file of a version. */
  public record PastFile(String name, String sha256, long size, long records) {}

  /** A file that was skipped. */
  public record SkippedFile(String name, String sha256, String reason) {}

  /** Returns the history. With a range, it has only the runs that touched that range. */
  public static History of(Ledger ledger, Optional<PeriodRange> range) {
    Replay replay = new Replay(ledger, range);
    ledger.scans().entriesOf(range).forEach(replay::apply);
    return new History(
        replay.runs.values().stream()
            .filter(
                run -> range.isEmpty() || !run.versions().isEmpty() || !run.interrupted().isEmpty())
            .toList());
  }

  /** Works out from the ledger's entries what each run did. */
  private static final class Replay {
    private final Ledger ledger;
    private final Optional<PeriodRange> range;
    private final SortedMap<Long, PastRun> runs = new TreeMap<>();
    private final Map<String, Entry.Intent> intents = new HashMap<>();
    private final Set<Long> changedTable = new HashSet<>();

    Replay(Ledger ledger, Optional<PeriodRange> range) {
      this.ledger = ledger;
      this.range = range;
    }

    void apply(Entry entry) {
      if (entry instanceof Entry.Intent intent) {
        intents.put(intent.attempt(), intent);
        Set<PeriodId> interrupted = run(intent.run()).interrupted();
        inRange(intent.changes()).forEach(version -> interrupted.add(version.processTime()));
      } else if (entry instanceof Entry.Commit commit) {
        Entry.Intent intent = requireNonNull(intents.remove(commit.attempt()));
        commit(run(intent.run()), intent.changes(), commit.snapshot());
      } else if (entry instanceof Entry.Adoption adoption) {
        commit(run(adoption.run()), adoption.changes(), null);
      } else if (entry instanceof Entry.Skip skip) {
        run(skip.run())
            .skipped()
            .add(new SkippedFile(skip.file().name(), skip.file().sha256(), skip.reason()));
      } else if (entry instanceof Entry.OfExtension other) {
        PastRun run = run(other.run());
        if (!other.followsTable() || !changedTable.contains(run.run())) {
          run.upkeep().add(other.summary());
        }
        other.annotation().ifPresent(this::annotate);
      } else if (entry instanceof Entry.OfRun work && work.run() != null) {
        run(work.run()).upkeep().add(describe(entry));
        if (entry instanceof Entry.ExpiryIntent) {
          changedTable.add(work.run().number());
        }
      }
    }

    private void commit(PastRun run, List<PeriodChange> changes, @Nullable String snapshot) {
      changedTable.add(run.run());
      for (Version version : inRange(changes)) {
        run.versions().add(describe(version, snapshot));
        run.interrupted().remove(version.processTime());
      }
    }

    private void annotate(Entry.Annotation note) {
      ReportSection section = new ReportSection(note.field(), note.value(), List.of(note.line()));
      PastRun run = runs.get(note.run());
      if (run != null) {
        run.sections().replaceAll(old -> old.field().equals(note.field()) ? section : old);
      }
    }

    private List<Version> inRange(List<PeriodChange> changes) {
      return changes.stream()
          .map(PeriodChange::version)
          .filter(version -> PeriodRange.allows(range, version.processTime().digits()))
          .toList();
    }

    private PastRun run(RunStamp stamp) {
      return runs.computeIfAbsent(
          stamp.number(),
          number ->
              new PastRun(
                  number,
                  stamp.command(),
                  stamp.started(),
                  stamp.by(),
                  stamp.reason(),
                  new ArrayList<>(),
                  new TreeSet<>(),
                  new ArrayList<>(),
                  new TreeSet<>(),
                  new ArrayList<>(
                      Lists.transform(ledger.scans().historyFields(), ReportSection::absent))));
    }

    private PastVersion describe(Version version, @Nullable String snapshot) {
      return new PastVersion(
          version.processTime(),
          version.number(),
          version.kind(),
          version.restores(),
          ledger.summary(version.processTime()).orElseThrow().version() == version.number(),
          version.rows(),
          version.rejected(),
          version.dropped(),
          version.duplicateCount(),
          version.erasedCount(),
          snapshot,
          version.files().stream()
              .map(f -> new PastFile(f.name(), f.sha256(), f.size(), f.records()))
              .toList());
    }

    private static String describe(Entry entry) {
      if (entry instanceof Entry.ExpiryIntent expiry) {
        EventHour cutoff = expiry.floors().table();
        return cutoff == null ? "expiry" : "expiry of event hours before " + cutoff;
      }
      if (entry instanceof Entry.SenderSkip skip) {
        return "skip of sender " + Wording.printable(skip.subject());
      }
      if (entry instanceof Entry.Privacy) {
        return "removal of a mask or an ignored field";
      }
      if (entry instanceof Entry.ErasureIntent erasure) {
        return "erasure of values of " + erasure.values().column();
      }
      return entry instanceof Entry.ImportIntent copying
          ? "copy from " + copying.source()
          : Entry.CompactionIntent.KIND;
    }
  }
}
