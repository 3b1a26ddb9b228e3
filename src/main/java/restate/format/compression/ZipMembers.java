package restate.format.compression;

import com.google.common.base.Strings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.Iterator;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;
import restate.format.InputFile;
import restate.format.JoinedFiles;
import restate.format.record.BadFileException;

/**
 * The entries of a zip file. It reads the central directory, because a reader of the stream alone
 * takes an archive that is cut between two files for a whole one.
 */
final class ZipMembers implements Members {
  private static final int END_SIGNATURE = 0x06054b50;
  private static final int END_BYTES = 22;
  private static final int LOCATOR_SIGNATURE = 0x07064b50;
  private static final int LOCATOR_BYTES = 20;
  private static final int ZIP64_END_BYTES = 56;
  private static final int LONGEST_COMMENT = 0xffff;

  private final ZipFile zip;
  private final boolean isReplay;
  private final Iterator<ZipArchiveEntry> entries;

  ZipMembers(InputFile file, InputFile.Bytes bytes) throws IOException {
    long size = file.size();
    this.isReplay = file.hints().isReplay();
    this.zip =
        ZipFile.builder()
            .setSeekableByteChannel(new Channel(bytes, size))
            .setIgnoreLocalFileHeader(true)
            .get();
    if (zip.getEntry("[Content_Types].xml") != null || zip.getEntry("mimetype") != null) {
      throw new BadFileException("it is a spreadsheet or another office document. Save it as CSV");
    }
    if (!isReplay && !isOneArchive(bytes, size)) {
      throw JoinedFiles.refusal("zip");
    }
    this.entries = zip.getEntries().asIterator();
  }

  @Override
  public @Nullable Member next() throws IOException {
    if (!entries.hasNext()) {
      return null;
    }
    ZipArchiveEntry entry = entries.next();
    String comment = Strings.nullToEmpty(entry.getComment());
    Member empty = new Member(entry.getName(), comment, InputStream.nullInputStream());
    if (empty.isData() && !zip.canReadEntryData(entry)) {
      throw empty.fault("the data is encrypted, or has an unknown kind of compression");
    } else if (empty.isData() && entry.isUnixSymlink() && !isReplay) {
      throw empty.fault("there is a link in place of the data. Pack the file itself");
    }
    return zip.canReadEntryData(entry) ? new Member(entry.getName(), comment, open(entry)) : empty;
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }

  /**
   * Returns true if the archive's end record is where the archive's own offsets put it, with only
   * its comment and padding after it. The library passes over whatever precedes or follows an
   * archive.
   */
  private static boolean isOneArchive(InputFile.Bytes bytes, long size) {
    long start = Math.max(0, size - LONGEST_COMMENT - END_BYTES - LOCATOR_BYTES);
    ByteBuffer tail =
        ByteBuffer.wrap(bytes.readAt(start, (int) (size - start))).order(ByteOrder.LITTLE_ENDIAN);
    int end = tail.limit() - END_BYTES;
    while (tail.getInt(end) != END_SIGNATURE) {
      end--;
    }
    int locator = end - LOCATOR_BYTES;
    boolean zip64 = locator >= 0 && tail.getInt(locator) == LOCATOR_SIGNATURE;
    boolean inPlace =
        zip64
            ? tail.getLong(locator + 8) + ZIP64_END_BYTES == start + locator
            : Integer.toUnsignedLong(tail.getInt(end + 12))
                    + Integer.toUnsignedLong(tail.getInt(end + 16))
                == start + end;
    return inPlace
        && IntStream.range(end + END_BYTES + tail.getChar(end + 20), tail.limit())
            .allMatch(at -> Byte.toUnsignedInt(tail.get(at)) <= ' ');
  }

  private InputStream open(ZipArchiveEntry entry) throws IOException {
    CheckedInputStream bytes = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
    return new ProxyInputStream(bytes) {
      @Override
      protected void afterRead(int count) throws IOException {
        if (count < 0 && bytes.getChecksum().getValue() != entry.getCrc()) {
          throw new IOException("it has the wrong checksum");
        }
      }
    };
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
