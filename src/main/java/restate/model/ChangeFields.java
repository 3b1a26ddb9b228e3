package restate.model;

import java.util.Set;
import java.util.regex.Pattern;

/** How tools such as Debezium and AWS DMS spell the parts of their change records. */
public final class ChangeFields {
  private static final Pattern OPERATION =
      Pattern.compile("(?:cdc)?(?:op|operation)(?:type|code)?|changetype");
  private static final Set<String> VAGUE_NAMES = Set.of("type", "action", "eventname", "column1");
  private static final Pattern DELETE = Pattern.compile("(?i)d|delete|remove");
  private static final Set<String> FORMER_IMAGES = Set.of("before", "old", "oldimage");

  private ChangeFields() {}

  /** Returns true if a field of this name says whether its record is an insert or a delete. */
  public static boolean isOperation(String name) {
    return OPERATION.matcher(Spelling.essence(name)).matches();
  }

  /** Returns true also for the names that ordinary events use for other things. */
  public static boolean mayBeOperation(String name) {
    return isOperation(name) || VAGUE_NAMES.contains(Spelling.essence(name));
  }

  public static boolean isDelete(String operation) {
    return DELETE.matcher(operation).matches();
  }

  /** Returns true if the path leads to the row as it was, which only some operations have. */
  public static boolean isInFormerImage(String path) {
    return Spelling.steps(path).stream().anyMatch(FORMER_IMAGES::contains);
  }

  /** Returns true if a line that is only {@code null} is a tombstone, and no reject. */
  public static boolean haveTombstones(ReadSpec readSpec) {
    return readSpec.read().readsAllForms() && areReadBy(readSpec);
  }

  /** Returns true if a column, or a field that one reads, is named for an operation. */
  public static boolean areReadBy(ReadSpec readSpec) {
    return readSpec.names().stream()
        .anyMatch(
            name ->
                isOperation(name)
                    || readSpec.mapping().pathsOf(name).stream()
                        .flatMap(path -> Spelling.steps(path).stream())
                        .anyMatch(ChangeFields::isOperation));
  }
}
