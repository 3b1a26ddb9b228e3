package restate.format.csv;

import java.util.Optional;
import restate.config.KeyGroup;
import restate.config.ValueKey;
import restate.config.ValueType;
import restate.format.RawRecordReader;
import restate.format.text.FeedTrial;
import restate.format.text.TextFile;
import restate.format.text.TextFormat;
import restate.model.ReadSpec;

/** Delimited text, such as CSV and TSV. */
public final class CsvFormat extends TextFormat {
  private static final KeyGroup KEYS = new KeyGroup(TITLE);
  private static final ValueKey<Integer> FEWEST =
      KEYS.value(
          "source.min-fields",
          ValueType.POSITIVE,
          """
          Lets delimited text without a header have as few fields as this, and leaves the last
          columns null. A file's width is the most common one in its first 200 lines, and a line of
          any other width is a reject.""");

  /** The key that lets a file without a header lack the last columns. */
  public static final String MIN_FIELDS = FEWEST.name();

  public CsvFormat() {
    super("delimited", Trait.UNTYPED, Trait.MAY_LACK_NAMES);
  }

  @Override
  public Optional<OwnKey> key() {
    return Optional.of(new OwnKey(KEYS, false, FEWEST::get));
  }

  @Override
  public RawRecordReader open(TextFile text, ReadSpec readSpec) {
    return new CsvReader(text, this, readSpec);
  }

  @Override
  public Optional<FeedTrial.Suggestion> suggest(FeedTrial plain) {
    return plain.settings().allows(name()) && plain.isPlainText()
        ? Optional.of(DialectSurvey.suggest(plain))
        : Optional.empty();
  }
}
