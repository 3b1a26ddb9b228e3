package restate.extension.mirror;

import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import restate.archive.privacy.TablePrivacy;
import restate.config.TableSettings;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.PeriodSummary;
import restate.ledger.Version;
import restate.model.DropRule;
import restate.model.ErasedValues;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.PrivacyRules;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.Shaping;
import restate.storage.Checksum;
import restate.storage.Json;

/** Compares a mirror's ledger with its primary's. It changes nothing, and needs no Hive. */
record MirrorPlan(Primary primary, Ledger own, MirrorState state, TableSettings settings) {

  /** Returns the primary's ledger. */
  Ledger source() {
    return primary.ledger();
  }

  /** Returns the version's file that has the name and the bytes of this one. */
  static Optional<Version.SourceFile> twinIn(Version version, Version.SourceFile file) {
    return version.file(file.name()).filter(file::hasSameBytes);
  }

  /** Returns the periods that the mirror has yet to copy, among those that may have changed. */
  List<PeriodId> behind() {
    MirrorState.Copied copied = state.copied();
    SortedSet<PeriodId> candidates = new TreeSet<>(own.unfinished());
    if (copied == null || hasOtherSubset()) {
      candidates.addAll(source().periods(Optional.empty()));
    } else {
      candidates.addAll(copied.lacking());
      if (source().length() != copied.entries()) {
        // The run that was the last then may have committed more since.
        candidates.addAll(changedAfter(source(), copied.run() - 1));
      }
      candidates.addAll(changedAfter(own, copied.ownRun()));
    }
    return candidates.stream().filter(this::isBehind).toList();
  }

  /** Returns true unless a load has gone through all periods with the present settings. */
  boolean hasOtherSubset() {
    return state.copied() == null || !state.copied().subset().equals(subset());
  }

  List<PeriodId> replacedSinceLastLoad() {
    return changedAfter(own, state.copied() == null ? 0 : state.copied().ownRun());
  }

  /** Returns the progress to record once no more can be copied. */
  MirrorState.Copied progress(long ownRun) {
    return new MirrorState.Copied(
        source().length(), source().lastRun(), ownRun, subset(), behind());
  }

  /** Returns the primary's erasures that the mirror has yet to take over. */
  List<ErasedValues> newErasures() {
    List<ErasedValues> known = own.erasures().requests();
    return source().erasures().requests().stream()
        .filter(request -> !request.hashes().isEmpty() && !known.contains(request))
        .toList();
  }

  /**
   * Returns the primary's last committed version of the period, unless another job has filled that
   * period here. The mirror erases by itself.
   */
  Optional<Version> wanted(PeriodId period) {
    return source().period(period).beforeErasures().filter(any -> own.isOwn(period.digits()));
  }

  boolean isBehind(PeriodId period) {
    return wanted(period)
        .filter(version -> !isCopied(version) && !isSkipped(version) && !isPastRetention(version))
        .isPresent();
  }

  boolean isSkipped(Version theirs) {
    return Objects.equals(state.skipped().get(theirs.processTime().digits()), theirs.number());
  }

  /** Returns the skipped versions that are still the primary's last, by period. */
  Map<String, Integer> stillSkipped() {
    return new TreeMap<>(
        Maps.filterEntries(
            state.skipped(),
            skipped -> isLast(new PeriodId(skipped.getKey()), skipped.getValue())));
  }

  MirrorPlan with(MirrorState other) {
    return new MirrorPlan(primary, own, other, settings);
  }

  /** Returns the periods that only the mirror has. It keeps them. */
  List<PeriodId> onlyInMirror() {
    return own.summaries().stream()
        .filter(period -> period.rows() > 0 && source().summary(period.processTime()).isEmpty())
        .map(PeriodSummary::processTime)
        .toList();
  }

  /** Says why the version cannot be copied, as far as that shows without reading a file. */
  Optional<String> obstacle(Version theirs) {
    if (!theirs.canBeRebuilt()) {
      return Optional.of("The primary adopted it, and has no archive of its rows.");
    }
    return theirs.files().stream()
            .anyMatch(file -> hasExpired(theirs, file) && !isKeptHere(theirs, file))
        ? Optional.of("Its files have expired on the primary, and the mirror does not have them.")
        : Optional.empty();
  }

  private boolean hasExpired(Version theirs, Version.SourceFile file) {
    return primary.archive().hasExpired(theirs.processTime(), file, source().cutoffs());
  }

  private boolean isKeptHere(Version theirs, Version.SourceFile file) {
    return own.period(theirs.processTime())
        .current()
        .filter(any -> own.cutoffs().keepsFilesOf(theirs.processTime()))
        .filter(mine -> !mayLackRecords(mine, readSpec(theirs, file)))
        .flatMap(mine -> twinIn(mine, file))
        .isPresent();
  }

  /** The mirror's files lack the records that it dropped. */
  private static boolean mayLackRecords(Version mine, ReadSpec wanted) {
    return mine.dropped() > 0
        && mine.readSpecs().stream()
            .anyMatch(spec -> !wanted.shaping().drop().containsAll(spec.shaping().drop()));
  }

  static String remedy(PeriodId period) {
    return "If you have its files, run this on the primary: restate reprocess --process-time "
        + period
        + " --from DIR\nTo do without that version: restate mirror skip --process-time "
        + period
        + " --reason TEXT";
  }

  /** Returns the recorded settings of a file, with the mirror's own drop rules and schemas. */
  ReadSpec readSpec(Version theirs, Version.SourceFile file) {
    ReadSpec recorded = theirs.readSpecOf(file);
    Shaping shaping = recorded.shaping();
    String schemas = settings.source().read().schemas();
    ReadSettings read = recorded.read();
    List<DropRule> drop = new ArrayList<>(shaping.drop());
    dropRules().stream().filter(rule -> !shaping.drop().contains(rule)).forEach(drop::add);
    return recorded
        .withSettings(schemas == null || read.schemas() == null ? read : read.withSchemas(schemas))
        .withShaping(new Shaping(drop, shaping.range(), shaping.masked(), shaping.maskKey()));
  }

  /** Returns the mirror's own rules, which make it a subset. */
  List<DropRule> dropRules() {
    return settings.shaping().rules().drop();
  }

  /** Returns true if their version has each of the mirror's files, and reads it the same way. */
  boolean includes(Version theirs, Version mine) {
    return mine.canBeRebuilt()
        && mine.uniqueKey().equals(theirs.uniqueKey())
        && mine.files().stream().allMatch(file -> isReadAlike(theirs, mine, file));
  }

  /** The mirror applies the primary's masks and ignored fields to older versions by itself. */
  private boolean isReadAlike(Version theirs, Version mine, Version.SourceFile file) {
    Version.SourceFile twin = twinIn(theirs, file).orElse(null);
    if (twin == null
        || (twin.dialect() != null
            && file.dialect() != null
            && twin.dialect().contradicts(file.dialect()))) {
      return false;
    }
    ReadSpec there = readSpec(theirs, twin);
    ReadSpec here = mine.readSpecOf(file);
    if (there.equals(here)) {
      return true;
    }
    TablePrivacy privacy = TablePrivacy.of(source(), settings);
    return privacy.conceal(file.name(), there).equals(privacy.conceal(file.name(), here));
  }

  private boolean isCopied(Version theirs) {
    PeriodHistory history = own.period(theirs.processTime());
    Version mine = history.beforeErasures().orElse(null);
    if (mine == null || !history.unfinished().isEmpty()) {
      return false;
    }
    if (!theirs.canBeRebuilt()) {
      return !mine.canBeRebuilt() && mine.hours().equals(theirs.hours());
    }
    // After a promotion, the landing files that the primary has dealt with must not count as new.
    return mine.files().size() == theirs.files().size()
        && includes(theirs, mine)
        && history.current().filter(now -> hidesMore(now, theirs)).isEmpty()
        && checksums(history).equals(checksums(source().period(theirs.processTime())));
  }

  /** Returns true if the mirror has concealed a field that the primary has since set free. */
  private boolean hidesMore(Version mine, Version theirs) {
    return mine.kind().isCleaning()
        && mine.files().stream().anyMatch(file -> !file.name().equals(Version.RECOVERED_ROWS))
        && !includes(theirs, mine);
  }

  /**
   * Returns true if the mirror has no version of the period and needs none: its rows have expired
   * here, or had expired on the primary before the mirror's first period.
   */
  private boolean isPastRetention(Version theirs) {
    PeriodId period = theirs.processTime();
    if (own.summary(period).isPresent() || own.unfinished().contains(period)) {
      return false;
    }
    EventHour cutoff = own.cutoffs().table();
    // Later periods need its keys to find their duplicates.
    Instant reach =
        period.start(settings.source().nameZone()).plus(source().settings().longestWindow());
    if (cutoff != null && own.cutoffs().rows(theirs) == 0 && reach.isBefore(cutoff.start())) {
      return true;
    }
    return source().cutoffs().rows(theirs) == 0
        && obstacle(theirs).isPresent()
        && own.periods(Optional.empty()).floor(period) == null;
  }

  /** The summary usually tells, without reading the period's entries. */
  private boolean isLast(PeriodId period, int version) {
    return source().summary(period).filter(last -> last.version() == version).isPresent()
        || wanted(period).filter(last -> last.number() == version).isPresent();
  }

  private String subset() {
    PrivacyRules rules = primary.privacyRules();
    List<DropRule> drop = dropRules();
    // The rules count twice, for the table and for the archive, which once kept the whole files.
    return Checksum.of(
        Json.text(drop).repeat(drop.isEmpty() ? 1 : 2)
            + settings.source().read().schemas()
            + (rules.equals(PrivacyRules.NONE) ? "" : Json.text(rules)));
  }

  private static Map<String, String> checksums(PeriodHistory history) {
    return Maps.transformValues(history.taken(), FileFingerprint::sha256);
  }

  private static List<PeriodId> changedAfter(Ledger ledger, long run) {
    return ledger.lastRun() <= run
        ? List.of()
        : ledger.summaries().stream()
            .filter(period -> period.run() > run)
            .map(PeriodSummary::processTime)
            .toList();
  }
}
