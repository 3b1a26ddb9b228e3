package restate.command.erase;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.archive.erasure.ArchiveEraser;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.ErasedValues;
import restate.read.unique.KeyStore;

/**
 * What a request is to erase, once the column has been searched for its values in other cases.
 *
 * @param archive the search of the archive, if one was needed
 */
record CaseSurvey(ErasedValues values, Optional<ArchivePass> archive) {

  /** Changes nothing, and fails if the request leaves open what to do about another case. */
  static CaseSurvey of(RunContext context, Spellings request, ErasureRequest.Case cases) {
    Ledger ledger = context.run().ledger();
    ErasedValues exact = request.exactly(ledger);
    if (cases == ErasureRequest.Case.EXACT || !request.haveCase()) {
      return new CaseSurvey(exact, Optional.empty());
    }
    ErasedValues anyCase = request.inAnyCase(ledger, Set.of());
    if (cases == ErasureRequest.Case.IGNORE && request.maskKey().isEmpty()) {
      return new CaseSurvey(anyCase, Optional.empty());
    }
    try (ArchiveEraser trial = context.files().eraser().trying(anyCase);
        KeyStore keys = KeyStore.of(context.run().folders().state(), context.run().deleter())) {
      ArchivePass archive = new ArchivePass(context.run(), context.files(), trial, keys);
      archive.perform();
      Set<String> others =
          trial.seenIn(request.column()).stream()
              .filter(seen -> anyCase.contains(seen) && !exact.contains(seen))
              .collect(toSet());
      if (cases == ErasureRequest.Case.IGNORE) {
        return new CaseSurvey(request.inAnyCase(ledger, others), Optional.of(archive));
      }
      if (!others.isEmpty()) {
        Set<String> folded = others.stream().map(ErasedValues::fold).collect(toSet());
        List<Long> positions =
            request.positionsOf(value -> folded.contains(ErasedValues.fold(value)));
        throw refusal(request, "value number " + Wording.some(positions));
      }
      if (isBeyondTheArchive(ledger) && tableHasOthers(context, anyCase, exact)) {
        throw refusal(request, "one of the values");
      }
      return new CaseSurvey(exact, Optional.of(archive));
    }
  }

  /** Returns whether the table may have rows that no archived file gives. */
  private static boolean isBeyondTheArchive(Ledger ledger) {
    return ledger.summaries().isEmpty()
        || ledger.summaries().stream()
            .flatMap(period -> ledger.period(period.processTime()).current().stream())
            .anyMatch(
                one ->
                    one.kind() == Version.Kind.ADOPT
                        || !ledger.hasEveryVersionOf(one.processTime()));
  }

  private static boolean tableHasOthers(
      RunContext context, ErasedValues anyCase, ErasedValues exact) {
    TablePass table = TablePass.of(context);
    Map<String, Long> rows = table.rowsWith(List.of(anyCase));
    return !rows.isEmpty() && !rows.equals(table.rowsWith(List.of(exact)));
  }

  private static Failure refusal(Spellings request, String which) {
    return new Failure(
        ErrorCode.INPUT_REFUSED,
        "Column "
            + Wording.printable(request.column())
            + " also has "
            + which
            + " in another case. Nothing was erased.\nIf that is the same person, add --ignore-case. If it is someone else, add --exact.");
  }
}
