package restate.rows.step;

import java.util.List;
import restate.model.ReadSpec;

/**
 * Numbers the fields that a read spec reads: each path of each column, and then the field of each
 * rule of {@code source.drop} that tests one. A column's value is what its first slot has after all
 * steps.
 */
public final class Slots {
  private final int[] firsts;
  private final int size;

  public Slots(ReadSpec readSpec) {
    List<String> columns = readSpec.names();
    this.firsts = new int[columns.size() + 1];
    for (int at = 0; at < columns.size(); at++) {
      firsts[at + 1] = firsts[at] + Math.max(readSpec.mapping().pathsOf(columns.get(at)).size(), 1);
    }
    this.size = ofDropRule(readSpec.shaping().fieldRules().size());
  }

  /** Returns the first slot of a column of the read spec. Those of its other paths follow. */
  public int ofColumn(int column) {
    return firsts[column];
  }

  public int ofDropRule(int rule) {
    return firsts[firsts.length - 1] + rule;
  }

  public int size() {
    return size;
  }
}
