package restate.format.compression;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.Collections;
import java.util.Iterator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.JoinedFiles;
import restate.format.record.BadFileException;

/**
 * The files in a zip archive, joined end to end. It reads the central directory, because a reader
 * of the stream alone takes an archive that is cut between two files for a whole one.
 */
final class ZipMembers extends BulkInputStream {
  /** Folders, hidden files, and what macOS and Hadoop add beside the data. */
  private static final Pattern NOT_DATA =
      Pattern.compile("(?s).*/|(?:.*/)?(?:\\.[^/]*|_SUCCESS|__MACOSX/.*)");

  private static final int END_SIGNATURE = 0x06054b50;
  private static final int END_BYTES = 22;
  private static final int LOCATOR_SIGNATURE = 0x07064b50;
  private static final int LOCATOR_BYTES = 20;
  private static final int ZIP64_END_BYTES = 56;
  private static final int LONGEST_COMMENT = 0xffff;

  private final ZipFile zip;
  private final Iterator<ZipArchiveEntry> entries;
  private @Nullable CheckedInputStream member;
  private long checksum;
  private boolean inLine;

  ZipMembers(InputFile file, InputFile.Bytes bytes) throws IOException {
    long size = file.size();
    this.zip =
        ZipFile.builder()
            .setSeekableByteChannel(new Channel(bytes, size))
            .setIgnoreLocalFileHeader(true)
            .get();
    if (zip.getEntry("[Content_Types].xml") != null || zip.getEntry("mimetype") != null) {
      throw new BadFileException("it is a spreadsheet or another office document. Save it as CSV");
    }
    if (!file.hints().isReplay() && !isOneArchive(bytes, size)) {
      throw JoinedFiles.refusal("zip");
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
