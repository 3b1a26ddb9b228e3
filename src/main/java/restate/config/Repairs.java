package restate.config;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.nodes.Node;
import restate.config.Fault.Kind;
import restate.config.Fault.Subject;

/**
 * The faulty keys and list elements that a parser is spared, so that it gets to the next fault. A
 * parser therefore only has to throw at the first fault that it meets.
 */
final class Repairs {
  private static final String COLUMNS = "columns.";

  private final Map<Node, Subject> made = new HashMap<>();

  /** Returns false if there is no way past the fault. */
  boolean mend(Fault fault) {
    Subject subject = fault.subject();
    if (subject.node() == null || leavesOut(subject.node())) {
      return false;
    }
    return !subject.equals(made.put(subject.node(), subject));
  }

  boolean leavesOut(Node node) {
    Subject subject = made.get(node);
    return subject != null && subject.meant() == null;
  }

  /** Returns the name that a misspelt key is taken for. */
  Optional<String> meant(Node key) {
    return Optional.ofNullable(made.get(key)).map(Subject::meant);
  }

  /**
   * Returns true if the fault may only have come from leaving something out. Should it be real, it
   * shows once the others are corrected.
   */
  boolean explain(Fault fault) {
    return made.values().stream().anyMatch(gone -> gone.meant() == null && misses(fault, gone));
  }

  private static boolean misses(Fault fault, Subject gone) {
    Subject subject = fault.subject();
    if (subject.kind() == Kind.UNKNOWN_KEY) {
      return false;
    } else if (gone.key().equals(subject.key())) {
      return subject.kind() != Kind.ELEMENT;
    } else if (gone.key().startsWith(subject.key() + ".")) {
      // As in "unique needs a key". A key that ends in -env stands for the one without that.
      String below = gone.key().substring(subject.key().length() + 1);
      return subject.kind() != Kind.ELEMENT
          && has(fault.text(), below.replaceFirst("\\..*|-env$", ""));
    }
    String section = gone.key().substring(0, gone.key().lastIndexOf('.') + 1);
    String name = gone.key().substring(section.length());
    if (section.equals(COLUMNS)) {
      return has(subject.value(), name);
    }
    // As in "needs source.pattern" and "needs keep: last".
    return gone.kind() == Kind.KEY
        && ((!section.isEmpty() && has(fault.text(), gone.key()))
            || (subject.key().startsWith(section) && has(fault.text(), name + ":")));
  }

  private static boolean has(String text, String word) {
    return Pattern.compile("(?i)(?<![\\w-])" + Pattern.quote(word) + "(?!\\w)")
        .matcher(text)
        .find();
  }
}
