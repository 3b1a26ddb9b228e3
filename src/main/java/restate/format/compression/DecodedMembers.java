package restate.format.compression;

import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import restate.format.record.BadFileException;

/** The entries of an archive, whose data files are decompressed under one limit on growth. */
public final class DecodedMembers implements Members {
  private final String kind;
  private final Members packed;
  private final Expansion expansion;
  private @Nullable Member current;

  DecodedMembers(String kind, Members packed, Expansion expansion) {
    this.kind = kind;
    this.packed = packed;
    this.expansion = expansion;
  }

  @Override
  public @Nullable Member next() {
    closeCurrent();
    Member member = BadFileException.decoding(kind, packed::next);
    if (member == null) {
      return null;
    }
    try {
      current =
          new Member(
              member.name(), member.remark(), new DecodedLayer(kind, member::bytes, expansion));
      return member.isData() ? decompressed(current) : current;
    } catch (BadFileException e) {
      throw member.fault(e.getMessage());
    }
  }

  /** Returns the latest entry without its own compression, as a data file already comes. */
  public Member decompressed(Member latest) {
    Layers layers = new Layers(latest.bytes(), IOUtils.DEFAULT_BUFFER_SIZE, () -> expansion);
    BadFileException.decoding(kind, () -> layers.pushCodecs(latest.name()));
    current = new Member(latest.name(), latest.remark(), layers.top());
    return current;
  }

  @Override
  public void close() throws IOException {
    closeCurrent();
    packed.close();
  }

  private void closeCurrent() {
    IOUtils.closeQuietly(current == null ? null : current.bytes());
    current = null;
  }
}
