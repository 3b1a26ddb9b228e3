package restate.format.compression;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;
import restate.format.JoinedFiles;

/**
 * The entries of a tar file. The library takes a file that is cut between two entries for a whole
 * one, and passes over whatever follows the end marker, so both are checked here.
 */
final class TarMembers implements Members {
  private final InputStream in;
  private final TarArchiveInputStream tar;
  private boolean ended;

  TarMembers(InputStream in) {
    this.in = in;
    this.tar =
        new TarArchiveInputStream(in, UTF_8.name()) {
          @Override
          protected boolean isEOFRecord(byte @Nullable [] record) {
            boolean ends = super.isEOFRecord(record);
            ended |= ends && record != null;
            return ends;
          }

          /** The library would skip the padding of the last block without a look at it. */
          @Override
          protected byte @Nullable [] readRecord() throws IOException {
            byte[] record = super.readRecord();
            if (record != null && super.isEOFRecord(record)) {
              checkRestIsPadding();
            }
            return record;
          }
        };
  }

  @Override
  public @Nullable Member next() throws IOException {
    TarArchiveEntry entry = tar.getNextEntry();
    if (entry == null) {
      if (!ended) {
        throw new EOFException("it has no end marker");
      }
      return null;
    }
    if (!entry.isCheckSumOK()) {
      throw new IOException("an entry's header has the wrong checksum");
    }
    Member member =
        new Member(
            entry.isDirectory() ? entry.getName().replaceFirst("/?$", "/") : entry.getName(),
            String.join(" ", entry.getUserName(), entry.getGroupName(), entry.getLinkName())
                + entry.getExtraPaxHeaders().values(),
            CloseShieldInputStream.wrap(tar));
    if (member.isData() && (entry.isLink() || entry.isSymbolicLink())) {
      throw member.fault("there is a link in place of the data. Pack the file itself");
    }
    return member;
  }

  @Override
  public void close() throws IOException {
    tar.close();
  }

  private void checkRestIsPadding() throws IOException {
    for (int next; (next = in.read()) >= 0; ) {
      if (next != 0) {
        throw JoinedFiles.refusal("tar");
      }
    }
  }
}
