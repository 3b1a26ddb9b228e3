package restate.extension;

import restate.model.TableName;

/** Is told what a table writes to, which no other table may. The key is the one that names it. */
public interface Claims {
  /** Claims a table or a view in the table's own catalog. */
  void name(TableName name, String... key);

  /** Claims anything else, by words that are the same for each table that means it. */
  default void other(String what, String... key) {
    identified(what, what, key);
  }

  /** Claims something whose words leave out a part of what identifies it. */
  void identified(String identity, String what, String... key);
}
