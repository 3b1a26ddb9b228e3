package restate.command.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import restate.archive.PeriodRequest;
import restate.error.Refusal;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.Row;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.read.PeriodReader;
import restate.read.unique.KeyStore;
import restate.reconcile.TableKeys;
import restate.report.RunReport;
import restate.storage.HashBuckets;
import restate.storage.Json;

/**
 * {@code reprocess --diff}: compares the rows that periods have with those that a dry run gives
 * them. Both sides go through hash buckets on disk, so memory does not grow with the rows.
 */
public final class RowDiff {
  private static final int SAMPLE_ROWS = 3;
  private static final int LONGEST_SAMPLE_BYTES = 8 * 1024;
  private static final int MOST_SAMPLED_HOURS = 1_000;

  private final HashBuckets buckets;
  private final RowShape shape;
  private final RetentionCutoffs cutoffs;
  private final SortedMap<Long, List<Side>> hours = new TreeMap<>();
  private long position;
  private boolean showsOldRows = true;

  /** The rows of one hour that only the old or only the new side has. */
  private static final class Side {
    private final NavigableMap<Long, String> sample = new TreeMap<>();
    private long rows;
  }

  private RowDiff(HashBuckets buckets, RowShape shape, RetentionCutoffs cutoffs) {
    this.buckets = buckets;
    this.shape = shape;
    this.cutoffs = cutoffs;
  }

  /** Does the work of a dry run, and adds the differences that it would make to the report. */
  public static void of(RunContext context, Consumer<RunContext> work) {
    TableContext workspace = context.workspace();
    Ledger before = workspace.ledgers().open();
    SortedMap<PeriodId, PeriodRequest> requests = new TreeMap<>();
    context.reader().listen((request, version) -> requests.put(request.period(), request));
    work.accept(context);
    Restatement.perform(context);
    RunReport report = context.run().report();
    PeriodReader.Stores stores =
        PeriodReader.Stores.readOnly(
            workspace.folders().state(), workspace.folders()::landing, Optional.empty());
    PeriodReader oldRows =
        new PeriodReader(
            workspace.settings(),
            workspace.progress(),
            context.table()::shape,
            stores,
            before,
            report::warn);
    oldRows.deduplicator().findLostKeysIn(new TableKeys(workspace, before, context.table()));
    try (HashBuckets buckets = new HashBuckets();
        KeyStore keys = stores.keys()) {
      RowDiff diff = new RowDiff(buckets, context.table().shape(), before.cutoffs());
      requests.forEach(
          (period, request) -> {
            try {
              before
                  .period(period)
                  .current()
                  .ifPresent(
                      old -> diff.addOld(old, oldRows, stores, context.files().readSpec().get()));
              context.reader().rows(request, diff.sink(1));
            } catch (Refusal refusal) {
              report.refused(period.digits(), before.rows(period), refusal);
            }
          });
      if (!diff.showsOldRows) {
        report.warn(
            "Removed rows are not shown, since they may hold fields that are now masked or ignored.");
      }
      report.clearPlan();
      report.detail(diff.compare());
    }
  }

  private void addOld(
      Version old, PeriodReader reader, PeriodReader.Stores stores, ReadSpec present) {
    if (!old.canBeRebuilt() || stores.archive().hasExpired(old, cutoffs)) {
      throw new Refusal(
          "The archive does not have its present rows, so they cannot be compared. For the counts, use --dry-run.");
    }
    showsOldRows &=
        old.readSpecs().stream()
            .allMatch(readSpec -> readSpec.hiddenPaths().containsAll(present.hiddenPaths()));
    reader.rows(
        PeriodRequest.replay(old, old.kind(), stores.archive(), stores.landing().get()), sink(0));
  }

  /** An entry is the row's hour and its JSON. Its number has its position, and its side last. */
  private RowSink sink(int side) {
    return rows -> {
      for (Row row : rows) {
        long hour = shape.grain().index(row.eventTime());
        if (cutoffs.table() == null || cutoffs.keeps(shape.grain().hourAt(hour))) {
          byte[] json = Json.bytes(Arrays.asList(row.values()));
          byte[] entry =
              ByteBuffer.allocate(Long.BYTES + json.length).putLong(hour).put(json).array();
          buckets.add(entry, entry.length, 2 * position++ + side);
        }
      }
    };
  }

  private DiffResult compare() {
    for (int bucket = 0; bucket < HashBuckets.COUNT; bucket++) {
      // For each distinct row: how many more the new side has, and where it first was.
      Map<ByteBuffer, long[]> surplus = new HashMap<>();
      buckets.forEach(
          bucket,
          (bytes, offset, length, number) ->
              surplus
                      .computeIfAbsent(
                          ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length)),
                          any -> new long[] {0, number})[0] +=
                  number % 2 == 0 ? -1 : 1);
      surplus.forEach((row, counts) -> note(row, counts[0], counts[1]));
    }
    return new DiffResult(
        hours.entrySet().stream()
            .map(
                hour ->
                    new DiffResult.HourDiff(
                        shape.grain().hourAt(hour.getKey()),
                        hour.getValue().get(1).rows,
                        hour.getValue().get(0).rows,
                        sample(hour.getValue().get(1)),
                        showsOldRows ? sample(hour.getValue().get(0)) : List.of()))
            .toList());
  }

  private void note(ByteBuffer row, long surplus, long first) {
    if (surplus != 0) {
      Side side =
          hours
              .computeIfAbsent(row.getLong(0), any -> List.of(new Side(), new Side()))
              .get(surplus > 0 ? 1 : 0);
      side.rows += Math.abs(surplus);
      if (row.limit() <= LONGEST_SAMPLE_BYTES
          && (hours.size() <= MOST_SAMPLED_HOURS || !side.sample.isEmpty())) {
        side.sample.put(
            first, UTF_8.decode(row.slice(Long.BYTES, row.limit() - Long.BYTES)).toString());
        if (side.sample.size() > SAMPLE_ROWS) {
          side.sample.pollLastEntry();
        }
      }
    }
  }

  private List<JsonNode> sample(Side side) {
    List<JsonNode> rows = new ArrayList<>();
    for (String json : side.sample.values()) {
      try {
        JsonNode values =
            Json.MAPPER
                .reader()
                .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                .readTree(json);
        ObjectNode row = Json.MAPPER.createObjectNode();
        IntStream.range(0, values.size())
            .forEach(at -> row.set(shape.columns().get(at).name(), values.get(at)));
        rows.add(row);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return rows;
  }
}
