package restate.format.compression;

import java.util.Objects;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.record.BadFileException;
import restate.model.ReadSettings;

/** Refuses a compressed file as soon as it has expanded far more than real data does. */
final class ExpansionLimit {
  private static final int USUAL_RATIO = 500;
  private static final long ALWAYS_ALLOWED_MIB = 64;

  private final long ratio;
  private final boolean loadedBefore;

  ExpansionLimit(InputFile file, ReadSettings settings) {
    this.ratio = Objects.requireNonNullElse(settings.maxExpansion(), USUAL_RATIO);
    this.loadedBefore = file.hints().isDetected();
  }

  void check(long expanded, long compressed) {
    if (expanded > ALWAYS_ALLOWED_MIB << 20 && expanded / ratio > compressed && !loadedBefore) {
      throw new BadFileException(
          "it expands to more than the limit of "
              + Wording.number(ratio)
              + " times its size, and past "
              + ALWAYS_ALLOWED_MIB
              + " MiB. If its data really is so repetitive, raise source.max-expansion");
    }
  }
}
