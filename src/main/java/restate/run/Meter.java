package restate.run;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import restate.failure.Pause;

/** Reports the bytes read from a period's files, and notices a signal while they are read. */
final class Meter {
  private final Progress progress;
  private final long total;
  private long done;

  Meter(Progress progress, long total) {
    this.progress = progress;
    this.total = total;
  }

  InputStream watch(InputStream source) {
    return new FilterInputStream(source) {
      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        Pause.checkInterrupted();
        int count = in.read(buffer, offset, length);
        done += Math.max(count, 0);
        progress.advance(Math.min(done, total), total);
        return count;
      }
    };
  }
}
