package restate.datafile.staging;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;

/** A buffer of one event hour's rows that are waiting to be written to a file. */
public final class RowBuffer {
  final EventHour hour;
  public final List<@Nullable Object[]> boxed = new ArrayList<>();
  public int[] plain = new int[64];
  public int plainCount;

  RowBuffer(EventHour hour) {
    this.hour = hour;
  }

  void add(int plainRow) {
    if (plainCount == plain.length) {
      plain = Arrays.copyOf(plain, 4 * plainCount);
    }
    plain[plainCount++] = plainRow;
  }
}
