package restate.format.csv;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.format.text.BackslashEscapes;
import restate.format.text.FeedTrial;
import restate.format.text.FeedTrial.Certainty;
import restate.model.Dialect;

/** Finds for {@code init} the keys that delimited files need, because no load would detect them. */
final class DialectSurvey {
  private static final Pattern SPARK_NAME =
      Pattern.compile("(?:.*/)?part-[0-9]{5}-[-0-9a-f]{36}[-.]c[0-9]{3}\\.csv.*");
  private static final Pattern DOUBLED_QUOTE = Pattern.compile("[^,;|\t\n\\\\\"]\"\"");

  private static final Pattern QUOTED_BACKSLASH = Pattern.compile("(?m)(?:^|,)\"[^\"\\\\\n]*+\\\\");

  private DialectSurvey() {}

  static FeedTrial.Suggestion suggest(FeedTrial plain) {
    boolean cutsTimes =
        plain.settings().detectsFormat()
            && !plain.isNamed()
            && plain.delimitings().stream().anyMatch(delimiting -> delimiting.delimiter() == ',')
            && plain.hasCommaFractions();
    FeedTrial best =
        withLoneHeaderAsRow(withEscapes(cutsTimes ? plain.found("delimiter", "tab", "") : plain));
    for (boolean quotes : List.of(true, false)) {
      FeedTrial spaced =
          withEscapes(
              plain
                  .found("delimiter", "space", "")
                  .found("quotes", quotes, "")
                  .guessed("null-marker", "-", "as in most logs that spaces delimit"));
      if (spaced.brokenShare() <= 0.1 && spaced.fields().size() > 2 && isBetter(spaced, best)) {
        return spaced.as(Certainty.LIKELY);
      }
    }
    return best.as(best.hasTimes() ? Certainty.LIKELY : Certainty.LAST_RESORT);
  }

  private static boolean isBetter(FeedTrial one, FeedTrial other) {
    return one.hasTimes() && (!other.hasTimes() || one.brokenShare() < other.brokenShare());
  }

  /** A line of words that only one file starts with, and that names no time, is a bad row. */
  private static FeedTrial withLoneHeaderAsRow(FeedTrial trial) {
    List<Dialect.Delimiting> files = trial.delimitings();
    long headers = files.stream().filter(file -> file.headerLine() > 0).count();
    boolean lone = files.size() > 1 && headers == 1 && !trial.namesATime();
    return lone ? trial.found("header", false, "most files start with a row") : trial;
  }

  /** Turns escapes on only where the files show that their backslashes are not mere text. */
  private static FeedTrial withEscapes(FeedTrial trial) {
    String escapes = trial.recordsWithEscapes();
    boolean spark =
        trial.paths().stream().allMatch(SPARK_NAME.asMatchPredicate())
            && !DOUBLED_QUOTE.matcher(escapes).find()
            && !QUOTED_BACKSLASH.matcher(escapes.replace("\\\\", "").replace("\\\"", "")).find();
    if (trial.has("escapes") || (!spark && !escapes.contains("\\") && !trial.hasRefusedFiles())) {
      return trial;
    }
    FeedTrial escaped =
        spark
            ? trial
                .guessed("escapes", "backslash", "the names are Spark's, and this is its default")
                .found("quotes", true, "as Spark writes")
            : trial.guessed("escapes", "backslash", "the files have escapes such as \\\" or \\\\");
    boolean noWorse = escaped.brokenShare() <= trial.brokenShare();
    if (!isBetter(escaped, trial) && !(noWorse && (spark || isDump(escapes)))) {
      return trial;
    }
    List<Boolean> quotes =
        escaped.delimitings().stream()
            .flatMap(delimiting -> Stream.ofNullable(delimiting.quotes()))
            .distinct()
            .toList();
    if (quotes.size() != 1) {
      return escaped;
    }
    String why = quotes.get(0) ? "backslashes escape only inside them" : "as databases write";
    return escaped.found("quotes", quotes.get(0), why);
  }

  /** A database doubles every backslash, writes \N for null, and leaves quotes as they are. */
  private static boolean isDump(String lines) {
    String withoutNulls = lines.replaceAll("(?m)(?<=^|[\t,|;])\\\\N(?=$|[\t,|;])", "");
    boolean marked =
        withoutNulls.length() < lines.length() || (lines.contains("\\\\") && lines.contains("\t"));
    return marked
        && withoutNulls.contains("\\")
        && BackslashEscapes.firstUnknown(withoutNulls).isEmpty()
        && !withoutNulls.replace("\\\\", "").contains("\\\"")
        && !DOUBLED_QUOTE.matcher(lines).find();
  }
}
