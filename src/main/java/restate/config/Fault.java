package restate.config;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.Node;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;
import restate.error.Wording;

/** A fault in a configuration. Its message starts with the file and line where it was written. */
public final class Fault extends Failure {
  private final String file;
  private final int line;
  private final transient Subject subject;

  /**
   * What a fault is about, and how the rest of the configuration can be read in spite of it.
   *
   * @param key the key's name, after those of its sections and dots
   * @param value the faulty name or value, or else empty
   * @param node the key or the element of a list to leave out, or null if that would not help
   * @param meant the name under which to read a misspelt key, in place of leaving it out
   */
  record Subject(String key, String value, Kind kind, @Nullable Node node, @Nullable String meant) {
    static final Subject FILE = new Subject("", "", Kind.KEY, null, null);
  }

  enum Kind {
    KEY,
    UNKNOWN_KEY,
    ELEMENT,
    UNSET_VARIABLE
  }

  /** Creates the fault of a file that cannot be read any further. */
  Fault(Optional<Mark> mark, String text) {
    this(ErrorCode.CONFIG, "", mark, Wording.printable(text), Subject.FILE);
  }

  /** The file is named if there is no mark. */
  Fault(ErrorCode code, String file, Optional<Mark> mark, String text, Subject subject) {
    super(code, text);
    this.file = mark.map(Mark::getName).orElse(file);
    this.line = mark.map(at -> at.getLine() + 1).orElse(0);
    this.subject = subject;
  }

  /** Returns the file, or an empty string if the settings are in none. */
  public String file() {
    return file;
  }

  /** Returns the line, or 0 for something that the file lacks. */
  public int line() {
    return line;
  }

  /** Returns the message without its file and line. */
  public String text() {
    return super.getMessage();
  }

  /** Returns true if the file may be right, and only the environment lacks something. */
  public boolean isUnsetVariable() {
    return subject.kind() == Kind.UNSET_VARIABLE;
  }

  /** Returns a value that is equal for the faults of one written key or value. */
  public List<?> place() {
    return List.of(file, line, subject.key(), subject.value());
  }

  Subject subject() {
    return subject;
  }

  @Override
  public String getMessage() {
    String where = Wording.printable(file) + (line == 0 ? "" : ", line " + line) + ": ";
    return file.isEmpty() ? text() : Secrets.redact(where) + text();
  }
}
