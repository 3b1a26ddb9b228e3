package restate.extension.kafka;

import com.google.common.collect.Comparators;
import com.google.common.collect.Range;
import com.google.common.collect.Streams;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import restate.command.status.Status;
import restate.commit.Run;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Auditor;
import restate.extension.Discrepancy;
import restate.extension.Gate;
import restate.extension.Hold;
import restate.extension.Reporter;
import restate.extension.Source;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.PeriodId;
import restate.report.ReportSection;
import restate.table.EventTable;

/** Drains a Kafka topic into landing files, and keeps its offsets in the ledger. */
public final class KafkaExtension implements Source, Auditor, Gate, Reporter {
  private static final String ACCEPT_LOSS = "restate land --accept-loss --reason TEXT";

  /**
   * The topic, as the last {@code land} left it.
   *
   * @param behind the Kafka partitions that it did not read to their end
   * @param lost the offsets that the topic dropped before they were landed
   */
  private record TopicStatus(
      String topic, long records, List<Integer> behind, List<KafkaOffsets.Offsets> lost) {}

  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>(KafkaSettings.KEYS, KafkaSettings.class, KafkaSettings::read);
  }

  @Override
  public Optional<LedgerExtension<?>> ledger() {
    return Optional.of(KafkaLedger.PART);
  }

  @Override
  public List<Object> commands() {
    return List.of(new LandCommand());
  }

  /** The offsets go first, so that a table never has records from beyond its own offsets. */
  @Override
  public void inherit(Ledger from, Run run) {
    KafkaOffsets.of(from)
        .filter(theirs -> !KafkaOffsets.of(run.ledger()).equals(Optional.of(theirs)))
        .ifPresent(theirs -> run.record(new KafkaLedger.InheritedEntry(run.stamp(), theirs)));
  }

  @Override
  public Optional<Status> status(TableContext context, Ledger ledger) {
    return Optional.of(KafkaOffsets.of(ledger).map(this::status).orElse(Status.absent(name())));
  }

  @Override
  public List<Discrepancy> audit(
      TableContext context, Ledger ledger, EventTable table, boolean deep) {
    return KafkaOffsets.of(ledger)
        .filter(any -> context.upstream().isEmpty())
        .map(offsets -> new KafkaAuditor(context.folders()).audit(ledger, offsets))
        .orElse(List.of());
  }

  /**
   * Returns holds for the records that were lost, or have yet to be landed or loaded. They hold
   * back the event hours that a watermark based on those records would not have passed.
   */
  @Override
  public List<Hold> holds(TableSettings table, Ledger ledger) {
    KafkaOffsets offsets = KafkaOffsets.of(ledger).orElse(null);
    if (offsets == null) {
      return List.of();
    }
    Duration delay = table.watermarkDelay();
    return Streams.concat(
            offsets.losses().stream().map(loss -> lost(loss, delay)),
            offsets.behind().stream().map(cursor -> partitionBehind(offsets, cursor, delay)),
            new TreeSet<>(offsets.waiting().values())
                .stream()
                    .filter(one -> ledger.isOwn(one.digits()))
                    .map(one -> notLoaded(one, table)))
        .toList();
  }

  @Override
  public Optional<PeriodId> openPeriod(Ledger ledger) {
    return KafkaOffsets.of(ledger).map(offsets -> offsets.position().open());
  }

  /**
   * A file is named after the partition of its first record. {@link #holds} knows which are behind.
   */
  @Override
  public boolean mergesSenders(Ledger ledger) {
    return KafkaOffsets.of(ledger).isPresent();
  }

  /**
   * Refuses a take-over of landed files whose offsets the ledger lacks, because {@code land} would
   * fetch their records a second time.
   */
  @Override
  public void checkTakeOver(Ledger ledger, List<String> landingFiles) {
    List<String> ahead = KafkaOffsets.unrecorded(ledger, landingFiles.stream());
    if (KafkaOffsets.of(ledger).isPresent() && !ahead.isEmpty()) {
      throw new Failure(
          ErrorCode.INPUT_REFUSED,
          "The ledger has no Kafka offsets for "
              + Wording.some(ahead)
              + ".\nMove those files out of landing, and run this again. The next land fetches their records, and those that the table has are kept once.");
    }
  }

  private Status status(KafkaOffsets offsets) {
    List<Integer> behind = offsets.behind().stream().map(KafkaOffsets.Cursor::partition).toList();
    String topic = offsets.position().topic();
    String line =
        "Landed from "
            + topic
            + ": "
            + Wording.count(offsets.records(), "record")
            + "."
            + (behind.isEmpty() ? "" : " Partitions behind: " + Wording.some(behind) + ".")
            + (offsets.lost().isEmpty()
                ? ""
                : " Lost to retention, compaction or truncation: offsets "
                    + Wording.some(offsets.lost())
                    + ".");
    TopicStatus status = new TopicStatus(topic, offsets.records(), behind, offsets.lost());
    List<String> next = behind.isEmpty() ? List.of() : List.of("restate land");
    return new Status(
        new ReportSection(name(), status, List.of(line)),
        offsets.losses().isEmpty() ? next : List.of(ACCEPT_LOSS));
  }

  private Hold partitionBehind(KafkaOffsets offsets, KafkaOffsets.Cursor cursor, Duration delay) {
    Instant reached = cursor.reached();
    return Hold.of(
        name(),
        reached == null ? Range.all() : Range.atLeast(reached.minus(delay)),
        "Partition "
            + cursor.partition()
            + " of "
            + offsets.position().topic()
            + " is "
            + Wording.count(cursor.end() - cursor.next(), "offset")
            + " behind, for a failed run or an open transaction. Next: restate land");
  }

  private Hold lost(KafkaOffsets.Loss loss, Duration delay) {
    Instant after = loss.after();
    Instant end = loss.before().plusMillis(1);
    return Hold.of(
        name(),
        after == null
            ? Range.lessThan(end)
            : Range.closedOpen(
                Comparators.min(after, loss.before()).minus(delay), Comparators.max(after, end)),
        "Offsets " + loss.offsets() + " were lost. To go on without them: " + ACCEPT_LOSS);
  }

  private Hold notLoaded(PeriodId period, TableSettings table) {
    return Hold.near(
        name(),
        period,
        table,
        "Records of "
            + period
            + " have been landed and not loaded. Next: restate land && restate load");
  }
}
