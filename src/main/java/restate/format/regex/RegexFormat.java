package restate.format.regex;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import restate.config.KeyGroup;
import restate.config.ValueKey;
import restate.config.ValueType;
import restate.format.RawRecordReader;
import restate.format.text.FeedTrial;
import restate.format.text.LineReader;
import restate.format.text.TextFile;
import restate.format.text.TextFormat;
import restate.model.ReadSpec;

/** Lines whose fields are the named groups of {@code source.line-pattern}. */
public final class RegexFormat extends TextFormat {
  public static final String NAME = "regex";

  private static final KeyGroup KEYS = new KeyGroup(TITLE);
  private static final ValueKey<String> PATTERN =
      KEYS.value(
          "source.line-pattern",
          ValueType.of("a regular expression", RegexFormat::checked).offering(CombinedLog.NAME),
          """
          Reads lines whose fields are the pattern's named groups. A line is a reject if it does not
          match as a whole, or takes over 2,000,000 steps plus 100 for each character; 100 such slow
          lines refuse the file. `combined` reads the logs of Apache and nginx, with the fields
          `remote_addr`, `ident`, `remote_user`, `time_local`, `request`, `status`,
          `body_bytes_sent`, `http_referer`, `http_user_agent` and `extra`.""");
  static final String KEY = PATTERN.name();

  public RegexFormat() {
    super(NAME, Trait.UNTYPED, Trait.READ_BY_PATTERN);
  }

  @Override
  public Optional<OwnKey> key() {
    return Optional.of(new OwnKey(KEYS, true, PATTERN::get));
  }

  @Override
  public RawRecordReader open(TextFile text, ReadSpec readSpec) {
    RegexRecords records = new RegexRecords(readSpec.read());
    return new LineReader(text, this, records::of, records);
  }

  @Override
  public Optional<FeedTrial.Suggestion> suggest(FeedTrial plain) {
    return plain.settings().detectsFormat() && !plain.has("delimiter") && plain.isPlainText()
        ? LogPatterns.suggest(plain.found("format", NAME, ""), plain.lines())
        : Optional.empty();
  }

  private static String checked(String pattern) {
    if (!pattern.equals(CombinedLog.NAME)) {
      requireNonNull(NamedGroupPattern.compile(pattern));
    }
    return pattern;
  }
}
