package restate.extension.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.storage.Location;
import restate.storage.TableFolders;

/** Accounts for every consumed Kafka record in {@code verify}, without contacting a broker. */
record KafkaAuditor(TableFolders folders) {
  List<Discrepancy> audit(Ledger ledger, KafkaOffsets offsets) {
    List<Discrepancy> found = new ArrayList<>();
    List<KafkaOffsets.File> landed =
        ledger
            .scans()
            .readAll(KafkaLedger.LandedEntry.class)
            .flatMap(entry -> entry.files().stream())
            .toList();
    // A promoted mirror has inherited its first offsets, without a list of their files.
    Map<String, PeriodId> inherited = new TreeMap<>(offsets.waiting());
    inherited.values().removeIf(period -> !ledger.isOwn(period.digits()));
    long loaded = 0;
    long waiting = 0;
    for (KafkaOffsets.File file : landed) {
      inherited.remove(file.name());
      Optional<Version.SourceFile> read = ledger.period(file.period()).currentFile(file.name());
      if (read.isPresent()) {
        loaded += read.get().records();
        if (read.get().records() != file.records()) {
          found.add(miscounted(file, read.get().records()));
        }
      } else if (offsets.waiting().containsKey(file.name())
          && ledger.isOwn(file.period().digits())) {
        waiting += file.records();
        if (!offsets.last().contains(file) || !LandingBatch.draftOf(landing(), file).exists()) {
          missing(file).ifPresent(found::add);
        }
      }
    }
    String fault = "was landed by the former primary, and is neither loaded nor in landing";
    inherited.forEach((name, period) -> missing(name, period, fault).ifPresent(found::add));
    found.add(balance(ledger, KafkaOffsets.records(landed), loaded, waiting));
    if (!offsets.lost().isEmpty()) {
      String lost = Wording.some(offsets.lost());
      found.add(
          Discrepancy.note("Lost to retention, compaction or truncation: offsets " + lost + "."));
    }
    return found;
  }

  private static Discrepancy balance(Ledger ledger, long consumed, long loaded, long waiting) {
    String others = ledger.since().map(first -> ", or are from before " + first).orElse("");
    long aside = consumed - loaded - waiting;
    return Discrepancy.note(
        "Of "
            + Wording.count(consumed, "record")
            + " consumed from Kafka, "
            + Wording.number(loaded)
            + " are rows, rejects or expired"
            + (waiting == 0 ? "" : ", and " + Wording.number(waiting) + " have yet to be loaded")
            + (aside <= 0
                ? ""
                : ", and "
                    + Wording.number(aside)
                    + " were skipped, rolled back or withdrawn"
                    + others)
            + ".");
  }

  private static Discrepancy miscounted(KafkaOffsets.File file, long loaded) {
    String landed = Wording.count(file.records(), "record");
    return Discrepancy.of(
            file.period(),
            file.name()
                + " was landed with "
                + landed
                + ", and loaded with "
                + Wording.number(loaded),
            "restate rollback --process-time " + file.period())
        .holdingReaders();
  }

  private Optional<Discrepancy> missing(KafkaOffsets.File file) {
    String records =
        Wording.count(file.records(), "record") + " from offsets " + Wording.some(file.offsets());
    return missing(
        file.name(), file.period(), "left landing before it was loaded, with " + records);
  }

  private Optional<Discrepancy> missing(String name, PeriodId period, String fault) {
    Location place = landing().child(name);
    String giveUp = "touch " + Wording.shellWord(place.toString()) + " && restate skip " + name;
    String remedy = "put it back, or give it up: " + giveUp + " --reason TEXT";
    return place.exists()
        ? Optional.empty()
        : Optional.of(Discrepancy.of(period, name + " " + fault, remedy));
  }

  private Location landing() {
    return folders.storage().open(folders.settings().requireLanding());
  }
}
