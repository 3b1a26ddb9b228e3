package restate.extension.kafka;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import restate.ledger.Entry;
import restate.ledger.LedgerExtension;
import restate.ledger.RunStamp;

/** Kafka's part of the ledger: the offsets, and the files that wait to be loaded. */
final class KafkaLedger {
  static final LedgerExtension<KafkaOffsets> PART =
      LedgerExtension.of("kafka", KafkaOffsets.class)
          .on(LandedEntry.class, KafkaOffsets::after)
          .on(InheritedEntry.class, (old, inherited) -> inherited.offsets())
          .onFilesTaken(KafkaOffsets::taken);

  private KafkaLedger() {}

  /**
   * A ledger entry which says that these draft files hold the topic's records up to this position,
   * and are about to be moved into landing.
   */
  @JsonTypeName("landed")
  record LandedEntry(
      RunStamp run,
      KafkaOffsets.Position position,
      List<KafkaOffsets.File> files,
      List<KafkaOffsets.Offsets> lost)
      implements Entry.OfExtension {
    @Override
    public String summary() {
      return "land from " + position.topic();
    }

    @Override
    public boolean followsTable() {
      return false;
    }
  }

  /** A ledger entry with the offsets of another ledger, whose table this one mirrors. */
  @JsonTypeName("offsets")
  record InheritedEntry(RunStamp run, KafkaOffsets offsets) implements Entry.OfExtension {
    @Override
    public String summary() {
      return "offsets of " + offsets.position().topic();
    }
  }
}
