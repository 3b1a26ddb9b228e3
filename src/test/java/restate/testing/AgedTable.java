package restate.testing;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.PeriodId;
import restate.report.RunReport;
import restate.table.ClaimPolicy;
import restate.table.EventTable;
import restate.table.iceberg.commit.TableAttempt;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.scan.OwnFiles;

/**
 * Gives a site's Iceberg table the metadata of many earlier loads, in one process. Their data files
 * do not exist and the ledger does not know them, so the table is fit only for loading new periods.
 */
public final class AgedTable {
  private static final int HOURS = 24;
  private static final int LOADS_IN_A_COMMIT = 10;
  private static final long MICROS_AN_HOUR = TimeUnit.HOURS.toMicros(1);

  private AgedTable() {}

  /** Adds a snapshot for each hourly load, up to the hour before {@code Event.period(0)}. */
  public static void age(TestPipeline site, int loads) {
    try (EventTable opened = site.openTable(ClaimPolicy.NONE, new RunReport(false), () -> {})) {
      IcebergTable table = (IcebergTable) opened.definition();
      long next = Grain.HOUR.index(new PeriodId(Event.period(0)).start(ZoneOffset.UTC));
      Random random = new Random(loads);
      for (List<Long> hours :
          Iterables.partition(
              LongStream.range(next - loads, next).boxed().toList(), LOADS_IN_A_COMMIT)) {
        try (TableAttempt attempt = TableAttempt.begin(table.committer(), table.name())) {
          attempt.commit(
              Optional.empty(), draft -> hours.forEach(hour -> load(attempt, draft, hour, random)));
        }
      }
    }
  }

  private static void load(TableAttempt attempt, Table draft, long hour, Random random) {
    PeriodId period = new PeriodId(Grain.HOUR.hourAt(hour).digits());
    AppendFiles append = draft.newAppend();
    String folder =
        OwnFiles.folder(Long.toHexString(random.nextLong()), period.start(ZoneOffset.UTC));
    for (int lag = 0; lag < HOURS; lag++) {
      String uri =
          draft.locationProvider().newDataLocation(folder + "/" + OwnFiles.name(period, lag));
      append.appendFile(file(draft, uri, period, hour - lag, random));
    }
    attempt.named(append, Optional.empty()).set("restate.periods", period + "=1");
    append.commit();
  }

  /** Its figures are random, so that they compress no better than real ones. */
  private static DataFile file(Table table, String uri, PeriodId period, long hour, Random random) {
    long rows = 1L + random.nextInt(100_000);
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    for (Types.NestedField field : table.schema().columns()) {
      sizes.put(field.fieldId(), (long) random.nextInt(1 << 20));
      for (int half = 0; half < 2; half++) {
        long micros =
            hour * MICROS_AN_HOUR + half * MICROS_AN_HOUR / 2 + random.nextInt(1_800) * 1_000_000L;
        Object bound =
            switch (field.type().typeId()) {
              case TIMESTAMP -> micros;
              case LONG -> half * 1_000L + random.nextInt(1_000);
              default ->
                  field.name().equals(PartitionKeys.PROCESS_TIME)
                      ? period.digits()
                      : half + "-" + random.nextInt(100_000);
            };
        (half == 0 ? lower : upper)
            .put(field.fieldId(), Conversions.toByteBuffer(field.type(), bound));
      }
    }
    PartitionData partition = new PartitionData(table.spec().partitionType());
    partition.set(0, (int) hour);
    return DataFiles.builder(table.spec())
        .withPath(uri)
        .withFileSizeInBytes(random.nextInt(1 << 22))
        .withPartition(partition)
        .withMetrics(
            new Metrics(
                rows,
                sizes,
                Maps.transformValues(sizes, any -> rows),
                Maps.transformValues(sizes, any -> 0L),
                Map.of(),
                lower,
                upper))
        .build();
  }
}
