package restate.model;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads the ways in which text spells a time zone. Java's own reading of abbreviations is not used:
 * it takes BST for Bougainville and PST for PDT, and differs between releases.
 *
 * <p>Stored files are read with these names too, so a new meaning would turn their rejects into
 * rows.
 */
public final class ZoneNames {
  /** Matches an offset such as +02:00, -0800, +5 or GMT+1. */
  public static final String OFFSET = "(?:(?:UTC|GMT) ?)?[+-][0-9]{1,2}(?::?[0-9]{2})?";

  private static final String REGION = "[A-Z][A-Za-z]+(?:/[A-Z][\\w+-]*){1,2}";
  public static final String LONG_NAME = "(?:[A-Z][a-z.]+ ){1,3}(?:Standard|Daylight|Summer) Time";

  /** Matches what has the form of a zone. {@link #isZone} says whether it is one. */
  public static final String ANY =
      String.join("|", OFFSET, REGION, LONG_NAME, "[A-Z]{1,5}|[a-z]{3,4}");

  /**
   * Matches a time, and then a zone that a space or a bracket sets apart, or that follows a clock.
   */
  private static final Pattern SUFFIXED =
      Pattern.compile(
          "(.*?[0-9MmZ])(?: +[(\\[]?|[(\\[]|(?<=:[0-9]{2}|[.,][0-9]{3}))(" + ANY + ")[)\\]]?");

  private static final Pattern OFFSET_PARTS =
      Pattern.compile(
          "(?:(?:UTC|GMT) ?)?([+-])(?:([0-9]{1,2})(?::([0-9]{2}))?|([0-9]{2})([0-9]{2}))");

  /** The abbreviations in common use, with each offset that they stand for somewhere. */
  private static final ListMultimap<String, ZoneOffset> MEANINGS =
      table(
          "-11 SST; -10 HST; -09 AKST HDT; -08 PST AKDT; -07 MST PDT; -06 CST MDT",
          "-05 EST CDT CST COT ECT; -04 EDT AST CDT AMT CLT BOT; -03:30 NST",
          "-03 ADT ART BRT CLST UYT; -02:30 NDT; -02 BRST; Z UTC GMT UT Z WET",
          "+01 CET MET MEZ WEST WAT BST IST; +02 CEST MEST MESZ EET SAST CAT IST",
          "+03 EEST MSK EAT TRT IDT AST; +03:30 IRST; +04 GST AMT; -02 GST; +04:30 AFT; +05 PKT UZT",
          "+05:30 IST; +05:45 NPT; +06 BST; +06:30 MMT; +07 ICT WIB",
          "+08 CST HKT SGT SST MYT PHT AWST WITA; +09 JST KST WIT; +09:30 ACST; +10 AEST",
          "+10:30 ACDT; +11 AEDT; +12 NZST FJT; +13 NZDT; +01 ECT");

  /**
   * These are rare, or name a region's time in any season. Only {@code source.zone} explains them.
   */
  private static final Set<String> OTHERS =
      Set.copyOf(
          Splitter.on(' ')
              .splitToList(
                  "ET CT MT PT AKT AET ALMT AZT AZST AZOT AZOST BDT BNT BTT CHADT CHAST CHST CVT EGT EGST FKT GFT"
                      + " GYT HADT HAST IRDT IRKT KGT KRAT MSD MUT MVT NCT NOVT OMST PGT PYT PYST SAMT SBT SCT"
                      + " SLST SRT TJT TLT TMT ULAT VLAT WGT WGST WST YAKT YEKT"));

  /** Matches the names that are as likely to be words or the codes of countries. */
  private static final Pattern WORD =
      Pattern.compile("WEST|CAT|EAT|ART|[MW]ET|W[AI]T|[BC]OT|A[FM]T|.T|Z");

  private static final Set<String> REGIONS = ZoneId.getAvailableZoneIds();
  private static final DateTimeFormatter SHORT = DateTimeFormatter.ofPattern("z", Locale.US);
  private static final DateTimeFormatter GENERIC = DateTimeFormatter.ofPattern("v", Locale.US);
  private static final DateTimeFormatter FULL = DateTimeFormatter.ofPattern("zzzz", Locale.US);

  /** A time, and the zone that is written after it. */
  public record Suffixed(String time, String zone) {}

  private ZoneNames() {}

  /** Splits a zone off the end of a time, if it ends in one. */
  public static Optional<Suffixed> split(String text) {
    Matcher parts = SUFFIXED.matcher(text);
    return text.length() <= 100 && parts.matches() && isZone(parts.group(2))
        ? Optional.of(new Suffixed(parts.group(1), parts.group(2)))
        : Optional.empty();
  }

  public static String withoutZone(String text) {
    return split(text).map(Suffixed::time).orElse(text);
  }

  /** Returns a local time in the zone that is written after it. */
  public static WrittenTime attach(LocalDateTime local, String zone) {
    return stated(zone)
        .map(stated -> new WrittenTime(local, stated, null))
        .orElseGet(() -> new WrittenTime(local, null, zone));
  }

  /** Returns true for an offset, a region, or a zone's name, even one with several meanings. */
  public static boolean isZone(String text) {
    String capitals = text.length() <= 4 ? text.toUpperCase(Locale.ROOT) : text;
    return MEANINGS.containsKey(isAlsoAWord(capitals) ? text : capitals)
        || OTHERS.contains(text)
        || stated(text).isPresent()
        || (text.endsWith(" Time") && text.matches(LONG_NAME));
  }

  public static boolean isAlsoAWord(String name) {
    return WORD.matcher(name).matches();
  }

  /** Returns the zone that any such text means at a local time, or empty if that is in doubt. */
  public static Optional<ZoneId> meaning(String text, LocalDateTime local, ZoneId configured) {
    return stated(text).or(() -> offsetNamedIn(text, local, configured));
  }

  /** Returns the zone, if the text is an offset or a region such as Europe/Paris. */
  public static Optional<ZoneId> stated(String text) {
    Matcher offset = OFFSET_PARTS.matcher(text);
    if (!offset.matches()) {
      boolean isRegion = text.contains("/") && REGIONS.contains(text);
      return isRegion ? Optional.of(ZoneId.of(text)) : Optional.empty();
    }
    int hours = number(offset, 2) + number(offset, 4);
    int minutes = number(offset, 3) + number(offset, 5);
    int sign = offset.group(1).equals("-") ? -1 : 1;
    return hours <= 14 && minutes < 60 && minutes % 15 == 0
        ? Optional.of(ZoneOffset.ofHoursMinutes(sign * hours, sign * minutes))
        : Optional.empty();
  }

  /**
   * Returns the offset of the zone that the text names. The configured zone decides if it has that
   * name at that time, or is itself one of the name's offsets. Otherwise the name must have only
   * one.
   */
  public static Optional<ZoneOffset> offsetNamedIn(
      String text, LocalDateTime local, ZoneId configured) {
    List<ZoneOffset> meanings =
        words(text).stream().flatMap(word -> MEANINGS.get(word).stream()).toList();
    Optional<ZoneOffset> usual =
        meanings.stream().filter(one -> meanings.size() == 1 || one.equals(configured)).findFirst();
    return ownOffset(text, local, configured)
        .or(() -> usual)
        .or(() -> ownOffset(text, local, configured, GENERIC))
        .or(() -> ownOffset(text, local, configured, FULL));
  }

  /** Returns the offset of the configured zone, if the text has its abbreviation for that time. */
  public static Optional<ZoneOffset> ownOffset(
      String text, LocalDateTime local, ZoneId configured) {
    return ownOffset(text, local, configured, SHORT);
  }

  private static Optional<ZoneOffset> ownOffset(
      String text, LocalDateTime local, ZoneId configured, DateTimeFormatter names) {
    ZonedDateTime first = local.atZone(configured);
    return Stream.of(first, first.withLaterOffsetAtOverlap())
        .filter(time -> !(configured instanceof ZoneOffset))
        .filter(time -> Collections.indexOfSubList(words(text), words(names.format(time))) >= 0)
        .map(ZonedDateTime::getOffset)
        .findFirst();
  }

  private static List<String> words(String text) {
    return List.of(text.toUpperCase(Locale.ROOT).split("[^A-Z]+", -1));
  }

  private static ListMultimap<String, ZoneOffset> table(String... lines) {
    ImmutableListMultimap.Builder<String, ZoneOffset> meanings = ImmutableListMultimap.builder();
    for (String entry : Splitter.on("; ").split(String.join("; ", lines))) {
      List<String> words = Splitter.on(' ').splitToList(entry);
      words.stream().skip(1).forEach(name -> meanings.put(name, ZoneOffset.of(words.get(0))));
    }
    return meanings.build();
  }

  private static int number(Matcher match, int group) {
    return match.group(group) == null ? 0 : Integer.parseInt(match.group(group));
  }
}
