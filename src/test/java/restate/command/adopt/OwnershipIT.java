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
  private final TestPipeline site = TestPipeline.create();
  private final List<Event> loaded = site.land(0, Event.of(0, 5, 1, 2));

  @BeforeEach
  void load() {
    site.ok("load");
  }

  @Test
  void lostStateIsRebuiltWithoutLosingOrDoublingARow() {
    TestFiles.delete(site.path("state"));
    List<Event> next = site.land(1, Event.of(1, 5, 1));

    site.run("load").exits(2).says("which is gone", "restate adopt");
    assertThat(site.ok("adopt", "--dry-run").each("periods", "rows")).containsExactly("5");
    site.ok("adopt");
    site.ok("load");

    site.expect(Map.of(0, loaded, 1, next));
    site.ok("verify", "--deep");
  }

  @Test
  void secondLedgerIsRefusedUntilItTakesOver() {
    site.run("load", "--state", "other")
        .exits(2)
        .says("another ledger", site.path("state").toString());
    site.run("adopt", "--state", "other").exits(2).says("--take-over");

    site.ok("adopt", "--state", "other", "--take-over");

    site.run("reprocess", "--process-time", "2017011200").exits(2).says("another ledger");
    site.ok("verify", "--state", "other");
  }

  @Test
  void ledgerIsRefusedForAnotherTableOrServer() {
    site.run("status", "--table", "another").exits(2).says("belongs to default." + site.table());

    assertThat(
            site.with("RESTATE_URL", "")
                .json("load")
                .exits(2)
                .says("the local Hive", "$RESTATE_URL")
                .errorCode())
        .isEqualTo("wrong-ledger");
    assertThat(site.path(".restate")).doesNotExist();
  }

  @Test
  void stateMayMoveButAnOldCopyIsRefused() {
    TestFiles.copy(site.path("state"), site.path("old"));
    site.ok("reprocess", "--process-time", "2017011200");

    site.run("reprocess", "--process-time", "2017011200", "--state", "old")
        .exits(2)
        .says("older copy");
    TestFiles.copy(site.path("state"), site.path("moved"));
    TestFiles.delete(site.path("state"));
    assertThat(
            site.ok("reprocess", "--process-time", "2017011200", "--state", "moved")
                .json()
                .get("run")
                .asInt())
        .isEqualTo(3);
  }

  @Test
  void droppedTableComesBackFromTheArchive() {
    site.query("DROP TABLE $T");
    TestFiles.delete(site.path("landing/2017011200-1.txt"));

    site.run("reprocess", "--process-time", "2017011200")
        .exits(2)
        .says("does not exist", "--take-over");
    assertThat(site.ok("adopt", "--take-over").texts("warnings"))
        .singleElement()
        .asString()
        .contains("reprocess --process-time 2017011200");
    site.ok("reprocess", "--process-time", "2017011200");

    site.expect(Map.of(0, loaded));
  }
}
