package restate.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import restate.storage.Json;

/** The state of each extension, built by replaying its entries. */
final class ExtensionStates {
  private final List<LedgerExtension<?>> extensions;
  private final Map<String, Object> states = new TreeMap<>();

  ExtensionStates(List<LedgerExtension<?>> extensions) {
    this.extensions = extensions;
  }

  List<LedgerExtension<?>> extensions() {
    return extensions;
  }

  <S> Optional<S> of(LedgerExtension<S> extension) {
    return Optional.ofNullable(extension.stateType().cast(states.get(extension.id())));
  }

  void apply(Entry.OfExtension entry) {
    extensions.stream()
        .filter(owner -> owner.entryTypes().contains(entry.getClass()))
        .forEach(owner -> apply(owner, entry));
  }

  void filesTaken(Supplier<List<String>> names) {
    extensions.forEach(extension -> filesTaken(extension, names));
  }

  /** Returns whether any extension may have entries that annotate a run but belong to no period. */
  boolean annotateRuns() {
    return extensions.stream()
        .anyMatch(extension -> !extension.historyFields().isEmpty() && of(extension).isPresent());
  }

  Map<String, JsonNode> toJson() {
    return Maps.transformValues(states, Json.MAPPER::valueToTree);
  }

  /**
   * Restores the states from a checkpoint. If this release cannot read them all, it restores none
   * and returns false.
   */
  boolean restore(Map<String, JsonNode> stored) {
    try {
      for (LedgerExtension<?> extension : extensions) {
        JsonNode state = stored.get(extension.id());
        if (state != null) {
          states.put(extension.id(), Json.MAPPER.treeToValue(state, extension.stateType()));
        }
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ExtensionStates.class).debug("Passing over the checkpoint", e);
    }
    if (states.size() < stored.size()) {
      states.clear();
    }
    return states.size() == stored.size();
  }

  private <S> void apply(LedgerExtension<S> extension, Entry.OfExtension entry) {
    states.put(extension.id(), extension.apply(of(extension), entry));
  }

  private <S> void filesTaken(LedgerExtension<S> extension, Supplier<List<String>> names) {
    states.computeIfPresent(
        extension.id(),
        (id, state) -> extension.whenTaken().apply(extension.stateType().cast(state), names.get()));
  }
}
