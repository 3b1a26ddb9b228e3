package restate.extension.mirror;

import java.time.Clock;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import restate.archive.Archive;
import restate.config.Address;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.extension.Upstream;
import restate.ledger.Ledger;
import restate.ledger.LedgerStore;
import restate.model.Column;
import restate.model.PeriodRange;
import restate.model.ReadSpec;
import restate.storage.ChecksumDelegate;
import restate.storage.Location;

/**
 * The primary, as the source of a mirror's files and of the settings that must equal its own.
 *
 * @param ledgers the mirror's own
 */
record PrimaryUpstream(LedgerStore ledgers, Clock clock, Address address) implements Upstream {
  static PrimaryUpstream at(TableContext context, Address address) {
    return new PrimaryUpstream(context.ledgers(), context.clock(), address);
  }

  /**
   * Returns the primary, if the configuration makes the table a mirror. After a promotion it is
   * enough to add {@code landing}.
   */
  static Optional<PrimaryUpstream> of(TableContext context) {
    TableSettings own = context.settings();
    return own.section(MirrorSettings.class)
        .map(mirror -> at(context, mirror.of()))
        .filter(
            one -> own.landing().isEmpty() || MirrorState.ofPromoted(one.ownLedger()).isEmpty());
  }

  /** Returns the mirror's own settings. */
  TableSettings own() {
    return ledgers.folders().settings();
  }

  /** Reads the primary's ledger, or fails with {@link ErrorCode#PRIMARY_UNREACHABLE}. */
  Primary read() {
    try {
      Location state = ledgers.folders().storage().open(address);
      Ledger ledger = Ledger.open(state, ledgers.extensions());
      if (ledger.binding().isEmpty()) {
        throw new Failure(
            ErrorCode.STORAGE_FAILED,
            "There is no ledger of a loaded table there. Check mirror.of, and that the primary has loaded.");
      }
      Archive archive = Archive.readOnly(state, ChecksumDelegate.NONE);
      return new Primary(address, ledger, archive, clock.instant());
    } catch (Failure e) {
      if (e.code() != ErrorCode.STORAGE_FAILED && e.code() != ErrorCode.LEDGER_DAMAGED) {
        throw e;
      }
      throw new Failure(
          ErrorCode.PRIMARY_UNREACHABLE,
          "Cannot read the primary at "
              + Wording.printable(address.toString())
              + ". "
              + e.getMessage().lines().findFirst().orElse("")
              + "\nThe mirror keeps what it has, and the next load catches up. If the primary is lost for good: restate mirror promote",
          e);
    }
  }

  /** Fails if the primary cannot be read, or is not the one that the mirror has followed. */
  MirrorPlan readPlan(Ledger mirror) {
    Primary primary = read();
    return new MirrorPlan(primary, mirror, primary.stateOf(mirror, own()), own());
  }

  @Override
  public TableSettings settings() {
    return MirrorState.of(ownLedger())
        .map(state -> following(List.of(), state.seen()))
        .orElse(own());
  }

  @Override
  public TableSettings refreshedSettings() {
    try {
      Primary primary = read();
      return following(
          primary.latestReadSpec().map(ReadSpec::storedColumns).orElse(List.of()),
          primary.seen(own()));
    } catch (Failure e) {
      // The command meets the same failure under its lock, and reports it there.
      LoggerFactory.getLogger(PrimaryUpstream.class).debug("The primary's settings are unknown", e);
      return settings();
    }
  }

  @Override
  public String check(Ledger ledger) {
    Primary primary = readPlan(ledger).primary();
    MirrorFit.check(own(), primary);
    String periods = Wording.count(primary.ledger().summaries().size(), "period");
    return "The primary at " + address + " has " + periods + ".";
  }

  @Override
  public long position() {
    return read().ledger().length();
  }

  @Override
  public void load(RunContext context, Optional<PeriodRange> range) {
    MirrorLoad.catchUp(context, address, range);
  }

  private TableSettings following(List<Column> columns, MirrorState.Seen seen) {
    ZoneId zone = Objects.requireNonNullElse(seen.nameZone(), own().source().nameZone());
    return own().following(columns, seen.eventTime(), seen.grain(), seen.period(), zone);
  }

  /** The ledger is not checked against the settings here, because those are yet to be completed. */
  private Ledger ownLedger() {
    return Ledger.open(ledgers.folders().state(), ledgers.extensions());
  }
}
