package restate.input.text;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.input.InputFile;
import restate.input.InputLimits;
import restate.input.csv.SimpleCsvFile;

/** Reads selected lines of a file by byte offset. {@link Line#GAP} stands for the other lines. */
public final class PickedLines implements LineSource {
  private final InputFile file;
  private final TextFile text;
  private final InputFile.Bytes in;
  private final Deque<SimpleCsvFile.Place> places;
  private long position;

  public PickedLines(InputFile file, TextFile text, List<SimpleCsvFile.Place> places) {
    this.file = file;
    this.text = text;
    this.in = file.open();
    this.places = new ArrayDeque<>(places);
  }

  @Override
  public @Nullable Line next() {
    long next = places.isEmpty() ? file.size() : places.element().start();
    if (position < next) {
      position = next;
      return Line.GAP;
    }
    SimpleCsvFile.Place place = places.poll();
    if (place == null) {
      return null;
    }
    position = place.end();
    byte[] bytes =
        in.readAt(
            place.start(), (int) Math.min(position - place.start(), InputLimits.RECORD_BYTES + 2));
    boolean ended = bytes[bytes.length - 1] == '\n';
    int length = ended ? bytes.length - 1 : bytes.length;
    if (length > InputLimits.RECORD_BYTES) {
      throw InputLimits.tooLong(place.number());
    }
    return text.decode(place.number(), bytes, 0, length, ended);
  }

  @Override
  public void close() {
    in.close();
  }
}
