package restate.extension.mirror;

import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.archive.Archive;
import restate.config.Address;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PresentSettings;
import restate.ledger.PrivacyHistory;
import restate.ledger.RefusedRows;
import restate.model.LocalTimeRules;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.PrivacyRules;
import restate.model.ReadSpec;

/** The primary's ledger and archive at one moment. Nothing here writes to them or locks them. */
record Primary(Address address, Ledger ledger, Archive archive, Instant now) {
  /** Returns its periods in the range, or fails if it has none. */
  List<PeriodId> periodsIn(PeriodRange range) {
    List<PeriodId> periods = List.copyOf(ledger.periods(Optional.of(range)));
    if (periods.isEmpty()) {
      throw new Failure(
          ErrorCode.USAGE, "The primary has no period in " + range + ". See: restate status");
    }
    return periods;
  }

  PrivacyRules privacyRules() {
    return PrivacyHistory.of(ledger).rules();
  }

  /** Returns the read spec with the primary's present columns. */
  Optional<ReadSpec> latestReadSpec() {
    return PresentSettings.latestReadSpec(ledger);
  }

  MirrorState.Seen seen(TableSettings own) {
    Entry.Bound bound = ledger.binding().orElseThrow();
    return new MirrorState.Seen(
        address.toString(),
        ledger.id().orElseThrow(),
        ledger.position(now),
        latestReadSpec().map(ReadSpec::eventTime).orElse(own.eventTime()),
        bound.grain(),
        bound.period(),
        latestReadSpec()
            .map(spec -> spec.read().localTimes())
            .map(LocalTimeRules::nameZone)
            .orElse(null),
        Streams.concat(
                ledger.unfinished().stream(),
                ledger.settings().unchecked().stream(),
                ledger.files().pending().stream(),
                ledger.refusals().stream().map(Entry.Refused::processTime),
                MirrorState.following(ledger).stream()
                    .flatMap(state -> state.lacking(ledger).stream()))
            .distinct()
            .sorted()
            .toList(),
        Stream.concat(
                ledger.refusals().stream()
                    .flatMap(refused -> Stream.ofNullable(refused.rows()))
                    .map(RefusedRows::hours),
                ledger.files().strays().stream().map(Entry.Strays.Stray::hours))
            .flatMap(List::stream)
            .distinct()
            .sorted()
            .toList());
  }

  /**
   * Returns the state from which the mirror goes on. It fails if following this primary could undo
   * something: a former primary may follow its successor, but no other table with a history may.
   */
  MirrorState stateOf(Ledger mirror, TableSettings settings) {
    Optional<MirrorState> state = MirrorState.following(mirror);
    if (state.isPresent()) {
      MirrorState.Seen before = state.get().seen();
      checkContinues(before);
      return before.position().entry() == ledger.length()
              && before.address().equals(address.toString())
          ? state.get()
          : state.get().seeing(seen(settings));
    }
    if (mirror.periods(Optional.empty()).isEmpty() || succeeds(mirror).isPresent()) {
      return MirrorState.beginning(seen(settings));
    }
    throw new Failure(
        ErrorCode.WRONG_LEDGER,
        (MirrorState.ofPromoted(mirror).isPresent()
                ? "This table has been promoted, and is a primary. Nothing was changed."
                : "This table has loaded periods of its own, which the primary's would replace. Nothing was changed.")
            + "\nTo keep it a primary, put landing in the configuration in place of mirror.\nTo make it a mirror: restate mirror follow --reason TEXT");
  }

  /** Returns the primary's state at its promotion, if it was a mirror of this ledger until then. */
  Optional<MirrorState> succeeds(Ledger former) {
    long primarySince = MirrorState.of(former).map(MirrorState::promoted).orElse(0L);
    return MirrorState.ofPromoted(ledger)
        .filter(state -> former.id().equals(Optional.of(state.seen().ledger())))
        .filter(state -> state.seen().position().run() >= primarySince);
  }

  private void checkContinues(MirrorState.Seen before) {
    boolean same = ledger.id().equals(Optional.of(before.ledger()));
    if (!same || !ledger.holds(before.position())) {
      throw new Failure(
          ErrorCode.WRONG_LEDGER,
          "The ledger of the primary at "
              + Wording.printable(address.toString())
              + (same
                  ? " lacks run "
                      + before.position().run()
                      + ", which this mirror has seen, so it was restored from a backup."
                  : " is not the one that this mirror has followed.")
              + " The mirror keeps what it has.\nTo go on from the mirror: restate mirror promote\nOnce the primary is right again, to take its periods as they are: restate mirror follow --reason TEXT");
    }
  }
}
