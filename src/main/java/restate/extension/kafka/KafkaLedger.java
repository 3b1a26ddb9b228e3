package restate.extension.kafka;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import java.util.Optional;
import restate.ledger.Entry;
import restate.ledger.LedgerExtension;
import restate.ledger.RunStamp;

/** Kafka's part of the ledger: the offsets, and the files that wait to be loaded. */
enum KafkaLedger implements LedgerExtension<KafkaOffsets> {
  INSTANCE;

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

    @Override
    public boolean followsTable() {
      return true;
    }
  }

  @Override
  public String id() {
    return "kafka";
  }

  @Override
  public Class<KafkaOffsets> stateType() {
    return KafkaOffsets.class;
  }

  @Override
  public List<Class<? extends Entry.OfExtension>> entryTypes() {
    return List.of(LandedEntry.class, InheritedEntry.class);
  }

  @Override
  public KafkaOffsets apply(Optional<KafkaOffsets> state, Entry.OfExtension entry) {
    return entry instanceof InheritedEntry inherited
        ? inherited.offsets()
        : KafkaOffsets.after(state.orElse(null), (LandedEntry) entry);
  }

  @Override
  public KafkaOffsets filesTaken(KafkaOffsets state, List<String> names) {
    return state.taken(names);
  }
}
