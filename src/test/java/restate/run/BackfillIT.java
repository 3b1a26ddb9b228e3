package restate.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import restate.testing.Disk;
import restate.testing.Event;
import restate.testing.Outcome;
import restate.testing.Site;

class BackfillIT {
  @Test
  void longBackfillLetsAWaitingRunInBetweenBatches() {
    Site site = Site.create();
    Map<Integer, List<Event>> table = new HashMap<>();
    IntStream.range(0, 50)
        .forEach(index -> table.put(index, site.land(index, Event.of(index, 2, 1))));
    List<CompletableFuture<Outcome>> waiter = new ArrayList<>();

    Outcome backfill =
        site.run(
            (step, subject) -> {
              if (step == Progress.Step.COMMIT && waiter.isEmpty()) {
                waiter.add(
                    CompletableFuture.supplyAsync(
                        () ->
                            site.json(
                                "load", "--process-time", Event.period(49), "--lock-wait", "5m")));
                Disk.await("it waits", () -> Files.exists(site.path("state/lock/waiting")));
              }
            },
            "load",
            "--json");

    assertThat(waiter.get(0).join().exits(0).json().get("run").asInt()).isEqualTo(2);
    assertThat(backfill.exits(0).json().get("run").asInt()).isEqualTo(3);
    assertThat(backfill.each("periods", "outcome")).hasSize(49);
    site.expect(table);
  }
}
