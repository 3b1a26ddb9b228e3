package restate.ledger;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import java.util.Optional;

/**
 * An extension's part of the ledger: its entries, and the state that is built from them. Both are
 * stored as JSON, so their records follow the rules for {@link Entry}.
 *
 * @param <S> the state, which is immutable, and absent until the extension's first entry
 */
public interface LedgerExtension<S> {
  /** Returns the name under which a checkpoint keeps the state. */
  String id();

  Class<S> stateType();

  /** Returns the classes of its entries, each of which has a {@link JsonTypeName}. */
  List<Class<? extends Entry.OfExtension>> entryTypes();

  /** Returns the state after applying one of the extension's own entries. */
  S apply(Optional<S> state, Entry.OfExtension entry);

  /** Returns the state after these landing files have been loaded or skipped. */
  default S filesTaken(S state, List<String> names) {
    return state;
  }

  /**
   * Returns the fields that its {@link RunHistory.Annotation}s add to each run in {@code history}.
   */
  default List<String> historyFields() {
    return List.of();
  }
}
