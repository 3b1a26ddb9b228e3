package restate.ledger;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * An extension's part of the ledger: its entries, and the state that is built from them. Both are
 * stored as JSON, so their records follow the rules for {@link Entry}.
 *
 * @param id the name under which a checkpoint keeps the state
 * @param transitions gives, for each class of entry, the state after such an entry
 * @param whenTaken gives the state after these landing files have been loaded or skipped
 * @param historyFields the fields that its {@link Entry.Annotation}s add to {@code history}
 * @param <S> the state, which is immutable, and absent until the extension's first entry
 */
public record LedgerExtension<S>(
    String id,
    Class<S> stateType,
    Map<Class<? extends Entry.OfExtension>, BiFunction<Optional<S>, Entry.OfExtension, S>>
        transitions,
    BiFunction<S, List<String>, S> whenTaken,
    List<String> historyFields) {
  public static <S> LedgerExtension<S> of(String id, Class<S> stateType) {
    return new LedgerExtension<>(id, stateType, Map.of(), (state, names) -> state, List.of());
  }

  /** Adds a class of entry, which must have a {@link JsonTypeName}. */
  public <E extends Entry.OfExtension> LedgerExtension<S> on(
      Class<E> type, BiFunction<Optional<S>, E, S> next) {
    var more = new LinkedHashMap<>(transitions);
    more.put(type, (state, entry) -> next.apply(state, type.cast(entry)));
    return new LedgerExtension<>(id, stateType, more, whenTaken, historyFields);
  }

  public LedgerExtension<S> onFilesTaken(BiFunction<S, List<String>, S> next) {
    return new LedgerExtension<>(id, stateType, transitions, next, historyFields);
  }

  public LedgerExtension<S> withHistoryField(String field) {
    return new LedgerExtension<>(id, stateType, transitions, whenTaken, List.of(field));
  }

  public List<Class<? extends Entry.OfExtension>> entryTypes() {
    return List.copyOf(transitions.keySet());
  }

  S apply(Optional<S> state, Entry.OfExtension entry) {
    return requireNonNull(transitions.get(entry.getClass())).apply(state, entry);
  }
}
