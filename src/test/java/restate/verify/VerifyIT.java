package restate.verify;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import restate.testing.Disk;
import restate.testing.Event;
import restate.testing.HandMade;
import restate.testing.Outcome;
import restate.testing.Site;

class VerifyIT {
  private final Site site = Site.create();

  @Test
  void findsEachKindOfDifference() {
    site.land(0, Event.of(0, 5, 1));
    site.land(1, Event.of(1, 5, 1));
    site.land(2, Event.of(2, 5, 1));
    site.ok("load");
    assertThat(site.run("verify", "--deep").exits(0).out()).contains("3 periods, 15 rows");

    HandMade.insert(site, 0, Event.of(0, 1, 1));
    site.query("ALTER TABLE $T DROP PARTITION (process_time='2017011201')");
    HandMade.insert(site, 1, Event.of(1, 6, 1).subList(0, 5));
    Disk.write(Disk.files(site.path("state/archive/2017011202")).get(0), "rot");
    HandMade.insert(site, 3, Event.of(3, 1, 1));

    Outcome plain = site.json("verify").exits(6);
    assertThat(plain.each("differences", "process_time"))
        .containsExactly("2017011200", "2017011202", "2017011203");
    assertThat(plain.each("differences", "check")).containsExactly("count", "archive", "count");
    assertThat(
            site.json("verify", "--deep", "--process-time", "2017011201")
                .exits(6)
                .each("differences", "message"))
        .containsExactly("5 rows only in the table, and 5 only in the files");
  }
}
