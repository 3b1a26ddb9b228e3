package restate.extension.kafka;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.storage.Location;

/** Accounts for every consumed Kafka record in {@code verify}, without contacting a broker. */
final class KafkaAuditor {
  private final TableContext workspace;

  KafkaAuditor(TableContext workspace) {
    this.workspace = workspace;
  }

  List<Discrepancy> audit(Ledger ledger, KafkaOffsets offsets) {
    
    List<Discrepancy> found = new ArrayList<>();
    long loaded = 0;
    long waiting = 0;
    List<KafkaOffsets.File> landed =
        ledger
            .scans()
            .readAll(KafkaLedger.LandedEntry.class)
            .flatMap(entry -> entry.files().stream())
            .toList();
    // A promoted mirror has inherited its first offsets, without a list of their files.
    long consumed = landed.stream().mapToLong(KafkaOffsets.File::records).sum();
    for (KafkaOffsets.File file : landed) {
      Optional<Version.SourceFile> read =
          ledger.period(file.period()).current().flatMap(version -> version.file(file.name()));
      if (offsets.waiting().containsKey(file.name()) && read.isEmpty()) {
        waiting += file.records();
        if (!offsets.last().contains(file) || !LandingBatch.exists(landing(), file)) {
          missing(file).ifPresent(found::add);
        }
      } else if (read.isPresent()) {
        loaded += read.get().records();
        if (read.get().records() != file.records()) {
          found.add(
              Discrepancy.of(
                      file.period(),
                      file.name()
                          + " was landed with "
                          + Wording.count(file.records(), "record")
                          + ", and loaded with "
                          + Wording.number(read.get().records()),
                      "restate rollback --process-time " + file.period())
                  .holdingReaders());
        }
      }
    }
    Set<String> own = landed.stream().map(KafkaOffsets.File::name).collect(toSet());
    Maps.filterKeys(offsets.waiting(), name -> !own.contains(name))
        .forEach(
            (name, period) ->
                missing(
                        name,
                        period,
                        "was landed by the former primary, and is neither loaded nor in landing")
                    .ifPresent(found::add));
    long aside = consumed - loaded - waiting;
    found.add(
        Discrepancy.note(
            "Of "
                + Wording.count(consumed, "record")
                + " consumed from Kafka, "
                + Wording.number(loaded)
                + " are rows, rejects or expired"
                + (waiting == 0
                    ? ""
                    : ", and " + Wording.number(waiting) + " have yet to be loaded")
                + (aside <= 0
                    ? ""
                    : ", and " + Wording.number(aside) + " were skipped, rolled back or withdrawn")
                + "."));
    if (!offsets.lost().isEmpty()) {
      found.add(
          Discrepancy.note(
              "Lost to retention or truncation: offsets " + Wording.some(offsets.lost()) + "."));
    }
    return found;
  }

  private Optional<Discrepancy> missing(KafkaOffsets.File file) {
    return missing(
        file.name(),
        file.period(),
        "left landing before it was loaded, with "
            + Wording.count(file.records(), "record")
            + " from offsets "
            + Wording.some(file.offsets()));
  }

  private Optional<Discrepancy> missing(String name, PeriodId period, String fault) {
    Location place = landing().child(name);
    return place.exists()
        ? Optional.empty()
        : Optional.of(
            Discrepancy.of(
                period,
                name + " " + fault,
                "put it back, or give it up: touch "
                    + Wording.shellWord(place.toString())
                    + " && restate skip "
                    + name
                    + " --reason TEXT"));
  }

  private Location landing() {
    return workspace.open(workspace.settings().requireLanding());
  }
}
