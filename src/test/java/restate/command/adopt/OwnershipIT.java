package restate.command.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class OwnershipIT {
  private final TestPipeline pipeline = TestPipeline.inMemory();
  private final List<Event> loaded = pipeline.land(0, Event.of(0, 5, 1, 2));

  @BeforeEach
  void load() {
    pipeline.ok("load");
  }

  @Test
  void lostStateIsRebuiltWithoutLosingOrDoublingARow() {
    TestFiles.delete(pipeline.path("state"));
    List<Event> next = pipeline.land(1, Event.of(1, 5, 1));

    pipeline.run("load").exits(2).says("which is gone", "restate adopt");
    assertThat(pipeline.ok("adopt", "--dry-run").each("periods", "rows")).containsExactly("5");
    pipeline.ok("adopt");
    pipeline.ok("load");

    pipeline.expect(Map.of(0, loaded, 1, next));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void correctionOfTheSameSizeIsNotUndoneAfterTheStateIsLost() {
    List<Event> corrected = Event.withOtherValues(loaded);
    TestFiles.write(pipeline.path("fix/2017011200-1.txt"), Event.tsv(corrected));
    pipeline.ok("reprocess", "--process-time", "2017011200", "--from", "fix");
    TestFiles.delete(pipeline.path("state"));

    pipeline.run("adopt").exits(3).says("correction of 2017011200-1.txt", "restate skip");
    List<Event> straggler = Event.of(0, 3, 4);
    pipeline.run("load").exits(3);
    pipeline.ok("skip", "landing/2017011200-1.txt", "--reason", "corrected");
    pipeline.ok("adopt");
    pipeline.land("2017011200-2.txt", Event.tsv(straggler));
    pipeline.ok("load");

    pipeline.expect(Map.of(0, Event.both(corrected, straggler)));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void periodThatWasWithdrawnBeforeTheStateWasLostIsNamed() {
    pipeline.land(1, Event.of(1, 2, 1));
    pipeline.ok("load");
    pipeline.ok("reprocess", "--process-time", "2017011201", "--empty");
    TestFiles.delete(pipeline.path("state"));

    pipeline.run("adopt").exits(3).says("restate skip 2017011201-1.txt");
    List<Event> later = pipeline.land(2, Event.of(2, 2, 1));
    pipeline.run("load").exits(3).says("restate skip 2017011201-1.txt");
    pipeline.run("adopt").exits(3).says("restate skip 2017011201-1.txt");
    pipeline.run("load").exits(3);
    pipeline.expect(Map.of(0, loaded, 2, later));

    TestFiles.delete(pipeline.path("landing/2017011201-1.txt"));
    pipeline.ok("adopt");
    pipeline.land(1, Event.of(1, 2, 1));
    assertThat(pipeline.ok("load").each("periods", "rows")).containsExactly("2");
  }

  @Test
  void secondLedgerIsRefusedUntilItTakesOver() {
    pipeline
        .run("load", "--state", "other")
        .exits(2)
        .says("another ledger", pipeline.path("state").toString());
    pipeline.run("adopt", "--state", "other").exits(2).says("--take-over");

    pipeline.ok("adopt", "--state", "other", "--take-over");

    pipeline.run("reprocess", "--process-time", "2017011200").exits(2).says("another ledger");
    pipeline.ok("verify", "--state", "other");
  }

  @Test
  void ledgerIsRefusedForAnotherTableOrServer() {
    TestPipeline onHive = TestPipeline.create();
    onHive.land(0, loaded);
    onHive.ok("load");

    onHive
        .run("status", "--table", "another")
        .exits(2)
        .says("belongs to default." + onHive.table());
    assertThat(
            onHive
                .with("RESTATE_URL", "")
                .json("load")
                .exits(2)
                .says("the local Hive", "$RESTATE_URL")
                .errorCode())
        .isEqualTo("wrong-ledger");
    assertThat(onHive.path(".restate")).doesNotExist();
  }

  @Test
  void stateMayMoveButAnOldCopyIsRefused() {
    TestFiles.copy(pipeline.path("state"), pipeline.path("old"));
    pipeline.ok("reprocess", "--process-time", "2017011200");

    pipeline
        .run("reprocess", "--process-time", "2017011200", "--state", "old")
        .exits(2)
        .says("older copy");
    TestFiles.copy(pipeline.path("state"), pipeline.path("moved"));
    TestFiles.delete(pipeline.path("state"));
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", "2017011200", "--state", "moved")
                .json()
                .get("run")
                .asInt())
        .isEqualTo(3);
  }

  @Test
  void droppedTableComesBackFromTheArchive() {
    pipeline.memory().tables().clear();
    TestFiles.delete(pipeline.path("landing/2017011200-1.txt"));

    pipeline
        .run("reprocess", "--process-time", "2017011200")
        .exits(2)
        .says("does not exist", "--take-over");
    pipeline.ok("adopt", "--take-over");

    pipeline.expect(Map.of(0, loaded));
  }
}
