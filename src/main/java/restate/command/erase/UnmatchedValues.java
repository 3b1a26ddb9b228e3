package restate.command.erase;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.model.ErasedValues;

/** A value that matches nothing may be misspelled, and the person's records would then stay. */
final class UnmatchedValues {
  private UnmatchedValues() {}

  /** Warns of such values, and returns their positions in the request. */
  static List<Long> report(
      RunContext context, Spellings request, ErasedValues values, List<ErasedValues> earlier) {
    Set<String> seen = context.files().eraser().seenIn(request.column());
    ErasedValues met =
        values.ignoresCase()
            ? ErasedValues.inAnyCase(request.column(), "", seen)
            : ErasedValues.of(request.column(), "", seen);
    List<ErasedValues> known =
        earlier.stream().filter(old -> old.column().equals(request.column())).toList();
    Predicate<String> matches =
        value -> met.contains(value) || known.stream().anyMatch(old -> old.contains(value));
    Set<Long> matched = Set.copyOf(request.positionsOf(matches));
    List<Long> unmatched =
        request.positions().stream().filter(at -> !matched.contains(at)).toList();
    if (!unmatched.isEmpty()) {
      String which =
          unmatched.size() == request.values().size()
              ? "these values"
              : Wording.number(unmatched.size())
                  + " of the values (number "
                  + Wording.some(unmatched)
                  + ")";
      String warning =
          "No archived record has " + which + " in " + Wording.printable(request.column());
      context
          .run()
          .report()
          .warn(
              warning
                  + ". Check the column and their spelling. Any that arrive later are left out.");
    }
    return unmatched;
  }
}
