package restate.format.compression;

import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import restate.format.record.BadFileException;

/** The entries of an archive, each without its own compression. They share one limit on growth. */
final class DecodedMembers implements Members {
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
      Layers layers = new Layers(new DecodedLayer(kind, member::bytes, expansion), () -> expansion);
      if (member.isData()) {
        BadFileException.decoding(kind, () -> layers.pushCodecs(member.name()));
      }
      current = new Member(member.name(), member.remark(), layers.top());
      return current;
    } catch (BadFileException e) {
      throw member.fault(e.getMessage());
    }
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
