package restate.read.unique;

import java.util.List;
import java.util.function.Predicate;
import restate.ledger.Version;
import restate.model.ReadSpec;
import restate.model.Shaping;
import restate.model.UniqueKey;

/** Makes the keys of two periods comparable when a key column's mask came or went between them. */
final class KeyMasks {
  private KeyMasks() {}

  /** Returns the version as it would be if its key columns were masked as in these read specs. */
  static Version alignedWith(List<ReadSpec> own, UniqueKey rule, Version other) {
    List<Shaping> masking =
        own.stream().map(ReadSpec::shaping).filter(one -> !one.masked().isEmpty()).toList();
    return other.withReadSpecs(
        other.readSpecs().stream().map(spec -> aligned(spec, masking, rule)).toList());
  }

  private static ReadSpec aligned(ReadSpec spec, List<Shaping> masking, UniqueKey rule) {
    Shaping old = spec.shaping();
    Predicate<String> isMaskedNow =
        column -> masking.stream().anyMatch(one -> one.masked().contains(column));
    List<String> masked =
        spec.names().stream()
            .filter(
                name ->
                    rule.columns().contains(name)
                        ? isMaskedNow.test(name)
                        : old.masked().contains(name))
            .toList();
    String key = masking.isEmpty() ? old.maskKey() : masking.get(0).maskKey();
    return masked.equals(old.masked()) ? spec : spec.withShaping(old.withMasks(masked, key));
  }
}
