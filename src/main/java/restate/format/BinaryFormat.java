package restate.format;

import com.google.common.collect.ObjectArrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.model.ReadSettings;
import restate.model.ReadSpec;

/** A format that is read as bytes. */
public abstract class BinaryFormat extends Format {
  private final @Nullable Pattern magic;

  /**
   * Declares a format.
   *
   * @param magic a regular expression for a file's first bytes, as ISO 8859-1. Without one, the
   *     format is read only if the settings name it.
   */
  protected BinaryFormat(String name, @Nullable String magic, Trait... traits) {
    super(name, ObjectArrays.concat(Trait.BINARY, traits));
    this.magic = magic == null ? null : Pattern.compile(magic, Pattern.DOTALL);
  }

  /** Returns true if a file that starts so has this format's magic number. */
  public final boolean detect(String head) {
    return magic != null && magic.matcher(head).lookingAt();
  }

  /** Opens a reader at the first record. The settings may name another format. */
  public abstract RawRecordReader open(InputFile file, ReadSpec readSpec);

  @Override
  public final boolean accepts(InputFile file, String head) {
    return magic == null;
  }

  /** Refuses the file if {@code source.format} names another format. */
  protected final void checkAllowed(ReadSettings settings) {
    if (!settings.allows(name())) {
      throw isNot(settings.format());
    }
  }
}
