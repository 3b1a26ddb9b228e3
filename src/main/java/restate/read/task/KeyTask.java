package restate.read.task;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.util.List;
import java.util.UUID;
import restate.read.unique.KeyCollector;
import restate.storage.Location;

/** Writes the {@code unique} keys of each split to a file, so that the client can compare them. */
record KeyTask(ReadRules rules, List<String> columns, List<InputSplit> splits)
    implements Task<KeyTask.Result> {
  private static final int END = -1;

  record Result(List<SplitKeys> splits) {}

  /** What one split gave. Its keys are in the file of this name. */
  record SplitKeys(InputSplit.Outcome outcome, String file, long rows) {}

  @Override
  public Result run(Context context) {
    return new Result(splits.stream().map(split -> collect(split, context)).toList());
  }

  /** Passes on the keys of a file that a task has written, with their positions shifted. */
  static void replay(Location file, long firstRow, KeyCollector.Keys keys) {
    file.attempt(
        "read",
        () -> {
          try (DataInputStream in = new DataInputStream(new BufferedInputStream(file.open()))) {
            for (int row; (row = in.readInt()) != END; ) {
              byte[] key = new byte[in.readInt()];
              in.readFully(key);
              keys.add(key, key.length, firstRow + row);
            }
          }
          return file;
        });
  }

  private SplitKeys collect(InputSplit split, Context context) {
    Location file = context.folder().child("keys-" + UUID.randomUUID());
    return file.attempt(
        "write",
        () -> {
          try (DataOutputStream out =
              new DataOutputStream(
                  new BufferedOutputStream(file.fileSystem().create(file.path(), false)))) {
            KeyCollector collector =
                new KeyCollector(
                    columns,
                    rules.shape(),
                    (key, length, row) ->
                        file.attempt(
                            "write",
                            () -> {
                              out.writeInt((int) row);
                              out.writeInt(length);
                              out.write(key, 0, length);
                              return row;
                            }));
            InputSplit.Outcome outcome = split.read(rules, context, collector);
            out.writeInt(END);
            return new SplitKeys(outcome, file.name(), collector.rowCount());
          }
        });
  }
}
