package restate.format.compression;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import restate.format.compression.Members.Member;
import restate.format.record.BadFileException;

/** Some files of an archive as one text, in which each starts on a new line. */
final class JoinedMembers extends BulkInputStream {
  private final Members members;
  private final Predicate<Member> wanted;
  private @Nullable Member member;
  private boolean inLine;
  private boolean ended;

  JoinedMembers(Members members, Predicate<Member> wanted) {
    this.members = members;
    this.wanted = wanted;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    while (length > 0) {
      if (member == null) {
        member = nextWanted();
        if (member == null) {
          return -1;
        } else if (inLine) {
          inLine = false;
          buffer[offset] = '\n';
          return 1;
        }
      }
      try {
        InputStream bytes = member.bytes();
        int count = bytes.read(buffer, offset, length);
        if (count > 0) {
          inLine = buffer[offset + count - 1] != '\n';
          return count;
        }
      } catch (BadFileException e) {
        throw member.fault(e.getMessage());
      }
      member = null;
    }
    return 0;
  }

  @Override
  public void close() throws IOException {
    members.close();
  }

  private @Nullable Member nextWanted() throws IOException {
    for (Member next; !ended && (next = members.next()) != null; ) {
      if (wanted.test(next)) {
        return next;
      }
    }
    ended = true;
    return null;
  }
}
