package restate.format.csv;

import java.util.Optional;
import restate.config.SourceSettings;
import restate.format.RawRecordReader;
import restate.format.text.FeedTrial;
import restate.format.text.TextFile;
import restate.format.text.TextFormat;
import restate.model.ReadSpec;

/** Delimited text, such as CSV and TSV. */
public final class CsvFormat extends TextFormat {
  /** The key that lets a file without a header lack the last columns. */
  public static final String MIN_FIELDS = "min-fields";

  public CsvFormat() {
    super("delimited", Trait.UNTYPED, Trait.MAY_LACK_NAMES);
  }

  @Override
  public Optional<Key> key() {
    return Optional.of(
        new Key(
            MIN_FIELDS,
            false,
            (source, base) -> source.value(MIN_FIELDS, SourceSettings::positive).orElseThrow()));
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
