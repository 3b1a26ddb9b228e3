package restate.run;

import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import restate.ledger.Version;
import restate.read.Reject;
import restate.read.RowSink;
import restate.read.TabSeparated;
import restate.schema.Recipe;
import restate.schema.RowShape;
import restate.stage.PeriodWriter;
import restate.stage.Staging;
import restate.storage.Location;
import restate.time.ProcessTime;

/** Reads a period's files whole, into staging. */
public final class PeriodReader {
  private final Workspace workspace;
  private final RowShape shape;

  public PeriodReader(Workspace workspace, RowShape shape) {
    this.workspace = workspace;
    this.shape = shape;
  }

  /** The version that the order makes. After a {@link Refusal} nothing of it is staged. */
  public Version read(Order order, int number, Staging staging) {
    ProcessTime period = order.period();
    workspace.progress().step(Progress.Step.READ, period.digits());
    List<Recipe> recipes = order.inputs().stream().map(Order.Input::recipe).distinct().toList();
    List<Version.SourceFile> files = new ArrayList<>();
    BadRows badRows = new BadRows();
    Meter meter =
        new Meter(
            workspace.progress(), order.inputs().stream().mapToLong(i -> i.copy().size()).sum());
    try (PeriodWriter writer = staging.begin(period)) {
      Tally tally =
          new Tally(period, shape.grain(), workspace.settings().source(), writer, badRows);
      for (Order.Input input : order.inputs()) {
        tally.beginFile(input.name());
        read(input, meter, tally);
        files.add(
            new Version.SourceFile(
                input.name(),
                input.copy().sha256(),
                input.copy().size(),
                input.inLanding(),
                recipes.indexOf(input.recipe()),
                tally.records()));
      }
      badRows.refuseIfAny();
      writer.finish();
      return new Version(
          period,
          number,
          order.kind(),
          order.restores(),
          recipes,
          files,
          tally.hours(),
          0,
          tally.newest());
    }
  }

  /** How many records a file holds, good or bad. */
  public long countRecords(Order.Input input) {
    AtomicLong records = new AtomicLong();
    read(
        input,
        new Meter(workspace.progress(), input.copy().size()),
        new RowSink() {
          @Override
          public void row(long line, Instant eventTime, @Nullable Object[] values) {
            records.incrementAndGet();
          }

          @Override
          public void reject(Reject reject) {
            records.incrementAndGet();
          }
        });
    return records.get();
  }

  private void read(Order.Input input, Meter meter, RowSink sink) {
    Location file = input.copy().location();
    file.attempt(
        "read",
        () -> {
          try (InputStream in = meter.watch(file.open())) {
            TabSeparated.read(input.name(), in, input.recipe(), shape, sink);
          }
          return sink;
        });
  }
}
