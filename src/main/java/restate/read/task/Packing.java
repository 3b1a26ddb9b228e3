package restate.read.task;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Shares out files, or parts of them, among tasks. */
final class Packing {
  private Packing() {}

  /** Groups consecutive items, so that each group is one item or has at most this many bytes. */
  static <T> List<List<T>> groups(List<T> items, ToLongFunction<T> size, long most) {
    List<List<T>> groups = new ArrayList<>();
    long room = -1;
    for (T item : items) {
      if (size.applyAsLong(item) > room) {
        groups.add(new ArrayList<>());
        room = most;
      }
      groups.get(groups.size() - 1).add(item);
      room -= size.applyAsLong(item);
    }
    return groups;
  }
}
