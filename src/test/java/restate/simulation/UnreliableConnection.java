package restate.simulation;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.sql.ResultSink;
import restate.table.hive.client.HiveSession;

/**
 * The network between one process and the in-memory Hive. Statements take time, and those that
 * change the table may fail halfway, lose their reply, or land long after the client has given up.
 */
final class UnreliableConnection implements HiveSession {
  private static final Duration ROUND_TRIP = Duration.ofMillis(300);

  private static final Map<Faults.Kind, Fault> PLANNED =
      Map.of(
          Faults.Kind.REFUSAL,
          Fault.FAILS_HALFWAY,
          Faults.Kind.LOST_REPLY,
          Fault.REPLY_LOST,
          Faults.Kind.DELAY,
          Fault.LANDS_LATE);

  private final MemoryHive.Session server;
  private final SimulatedProcess process;
  private final Scheduler scheduler;
  private final Runnable afterChange;
  private final boolean endsSessions;
  private boolean broken;

  private enum Fault {
    FAILS_HALFWAY,
    REPLY_LOST,
    LANDS_LATE,
    CLIENT_DIES_AND_IT_LANDS_LATE,
    CLIENT_FREEZES_BEFORE_SENDING
  }

  /** The callback runs whenever the table has changed. */
  UnreliableConnection(
      MemoryHive.Session server,
      SimulatedProcess process,
      Scheduler scheduler,
      Runnable afterChange,
      boolean endsSessions) {
    this.server = server;
    this.process = process;
    this.scheduler = scheduler;
    this.afterChange = afterChange;
    this.endsSessions = endsSessions;
  }

  @Override
  public long execute(String sql) {
    Faults.Kind planned =
        travel(
            Stream.of("ALTER ", "INSERT ", "ANALYZE ").anyMatch(sql::startsWith)
                ? Faults.Step.TABLE_CHANGE
                : Faults.Step.CHANGE);
    MemoryHive.Effect effect = server.compile(sql);
    Random random = scheduler.random();
    Fault fault = null;
    if (planned != null && PLANNED.containsKey(planned)) {
      fault = PLANNED.get(planned);
    } else if (random.nextDouble() < process.faults().statementFaults()) {
      fault = Fault.values()[random.nextInt(Fault.values().length)];
    }
    if (fault == null || effect.parts().isEmpty()) {
      return apply(sql, effect, effect.parts().size());
    }
    process.log("meets " + fault);
    switch (fault) {
      case FAILS_HALFWAY -> {
        apply(sql, effect, random.nextInt(effect.parts().size()));
        throw MemoryHive.serverError("A task failed.", 1);
      }
      case REPLY_LOST -> apply(sql, effect, effect.parts().size());
      case LANDS_LATE -> landLate(sql, effect);
      case CLIENT_DIES_AND_IT_LANDS_LATE -> {
        landLate(sql, effect);
        process.kill();
        process.step();
      }
      case CLIENT_FREEZES_BEFORE_SENDING -> {
        process.freeze();
        return execute(sql);
      }
    }
    broken = true;
    throw connectionBroke();
  }

  @Override
  public List<List<String>> rows(String sql) {
    if (!sql.startsWith("SET ")) {
      travel(Faults.Step.ANY);
    }
    return server.rows(sql);
  }

  @Override
  public void stream(String sql, ResultSink sink) {
    server.stream(sql, sink);
  }

  @Override
  public String version() {
    return server.version();
  }

  @Override
  public List<String> declined() {
    return server.declined();
  }

  @Override
  public Duration timeout() {
    return server.timeout();
  }

  @Override
  public String instance() {
    return server.instance();
  }

  @Override
  public byte[] handle() {
    return server.handle();
  }

  /** A handle whose file was still empty when its writer died ends nothing, as on a real server. */
  @Override
  public boolean endSession(byte[] handle) {
    travel(Faults.Step.CHANGE);
    return !endsSessions || (handle.length > 0 && server.endSession(handle));
  }

  /** The server hears nothing of it if the connection is broken, or the process is dead. */
  @Override
  public void close() {
    if (!broken && !process.isKilled()) {
      server.close();
    }
  }

  @CanIgnoreReturnValue
  private long apply(String sql, MemoryHive.Effect effect, int parts) {
    if (parts > 0) {
      process.log(
          "applies " + Ascii.truncate(sql.replaceAll("\\s+|`|event_\\w+=", " "), 160, "..."));
      effect.parts().subList(0, parts).forEach(Runnable::run);
      afterChange.run();
    }
    return effect.rowsWritten();
  }

  /** Ending the session is all that cancels such a statement. */
  private void landLate(String sql, MemoryHive.Effect effect) {
    scheduler.after(
        scheduler.random().nextInt(120_000),
        () -> {
          try {
            apply(sql, effect, server.isOpen() ? effect.parts().size() : 0);
          } catch (Failure e) {
            process.log("left a statement that fails: " + e.getMessage());
          }
        });
  }

  @CanIgnoreReturnValue
  private Faults.@Nullable Kind travel(Faults.Step step) {
    Faults.Kind fault = process.step(step);
    if (broken) {
      throw connectionBroke();
    }
    process.sleep(ROUND_TRIP);
    return fault;
  }

  private static Failure connectionBroke() {
    return new Failure(ErrorCode.OUTCOME_UNKNOWN, "The connection broke.");
  }
}
