package restate.input.compression;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.Collections;
import java.util.Iterator;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.input.BadFileException;
import restate.input.BulkInputStream;
import restate.input.InputFile;

/**
 * The files in a zip archive, joined end to end. It reads the central directory, because a reader
 * of the stream alone takes an archive that is cut between two files for a whole one.
 */
final class ZipMembers extends BulkInputStream {
  /** Folders, hidden files, and what macOS and Hadoop add beside the data. */
  private static final Pattern NOT_DATA =
      Pattern.compile("(?s).*/|(?:.*/)?(?:\\.[^/]*|_SUCCESS|__MACOSX/.*)");

  private final ZipFile zip;
  private final Iterator<ZipArchiveEntry> entries;
  private @Nullable CheckedInputStream member;
  private long checksum;
  private boolean inLine;

  ZipMembers(InputFile.Bytes bytes, long size) throws IOException {
    this.zip =
        ZipFile.builder()
            .setSeekableByteChannel(new Channel(bytes, size))
            .setIgnoreLocalFileHeader(true)
            .get();
    if (zip.getEntry("[Content_Types].xml") != null || zip.getEntry("mimetype") != null) {
      throw new BadFileException("it is a spreadsheet or another office document. Save it as CSV");
    }
    this.entries =
        Collections.list(zip.getEntries()).stream()
            .filter(entry -> !NOT_DATA.matcher(entry.getName()).matches())
            .iterator();
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    while (length > 0) {
      if (member == null) {
        if (!entries.hasNext()) {
          return -1;
        }
        if (inLine) {
          inLine = false;
          buffer[offset] = '\n';
          return 1;
        }
        member = open(entries.next());
      }
      int count = member.read(buffer, offset, length);
      if (count > 0) {
        inLine = buffer[offset + count - 1] != '\n';
        return count;
      }
      if (member.getChecksum().getValue() != checksum) {
        throw new IOException("a file in it has the wrong checksum");
      }
      member.close();
      member = null;
    }
    return 0;
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }

  private CheckedInputStream open(ZipArchiveEntry entry) throws IOException {
    if (!zip.canReadEntryData(entry)) {
      throw new BadFileException(
          Wording.quoted(entry.getName())
              + " in it is encrypted, or has an unknown kind of compression");
    }
    checksum = entry.getCrc();
    return new CheckedInputStream(zip.getInputStream(entry), new CRC32());
  }

  private record Channel(InputFile.Bytes bytes, long size) implements SeekableByteChannel {
    @Override
    public int read(ByteBuffer into) {
      int count = bytes.read(into.array(), into.arrayOffset() + into.position(), into.remaining());
      into.position(into.position() + Math.max(count, 0));
      return count;
    }

    @Override
    public long position() {
      return bytes.getPos();
    }

    @Override
    public SeekableByteChannel position(long to) throws IOException {
      bytes.seek(to);
      return this;
    }

    @Override
    public int write(ByteBuffer from) {
      throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long to) {
      throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}
