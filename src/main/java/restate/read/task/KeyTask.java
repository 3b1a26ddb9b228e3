package restate.read.task;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import restate.model.UniqueKey;
import restate.read.partition.ReadRules;
import restate.read.unique.KeyCollector;
import restate.storage.Location;

/** Writes the {@code unique} keys of each split to a file, so that the client can compare them. */
record KeyTask(ReadRules rules, UniqueKey rule, List<InputSplit> splits)
    implements Task<SplitResults<KeyTask.Keys>> {
  private static final int END = -1;

  /** What one split gave. Its keys are in the file of this name. */
  record Keys(String file, long rows) {}

  @Override
  public SplitResults<Keys> run(Context context) {
    List<SplitResults.Outcome<Keys>> results = new ArrayList<>();
    for (InputSplit split : splits) {
      Location file = context.folder().child("keys-" + results.size());
      results.add(file.attempt("write", () -> collect(split, context, file)));
    }
    return new SplitResults<>(results, List.of());
  }

  /** Passes on the keys of a file that a task has written, with their positions shifted. */
  static void replay(Location file, long firstRow, KeyCollector.Keys keys) {
    file.perform(
        "read",
        () -> {
          try (DataInputStream in = new DataInputStream(new BufferedInputStream(file.open()))) {
            for (int row; (row = in.readInt()) != END; ) {
              byte[] key = new byte[in.readInt()];
              in.readFully(key);
              keys.add(key, key.length, firstRow + row);
            }
          }
        });
  }

  private SplitResults.Outcome<Keys> collect(InputSplit split, Context context, Location file)
      throws IOException {
    try (DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(file.fileSystem().create(file.path(), false)))) {
      KeyCollector.Keys writing =
          (key, length, row) -> file.perform("write", () -> write(out, key, length, row));
      KeyCollector.Origin origin =
          new KeyCollector.Origin(split.name(), Optional.of(rules.period()), split.readSpec());
      KeyCollector collector = KeyCollector.ofFile(rule, rules.shape(), origin, writing);
      SplitResults.Outcome<Keys> outcome =
          split.read(
              rules.inShape(collector.shape()),
              context,
              collector,
              () -> new Keys(file.name(), collector.rowCount()));
      out.writeInt(END);
      return outcome;
    }
  }

  private static void write(DataOutputStream out, byte[] key, int length, long row)
      throws IOException {
    out.writeInt((int) row);
    out.writeInt(length);
    out.write(key, 0, length);
  }
}
