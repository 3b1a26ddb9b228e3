package restate.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;
import restate.error.Wording;
import restate.storage.Json;

/**
 * Prints a command's output. Results go to standard output, as text or as one JSON value, and
 * failures go to standard error.
 */
public final class Output {
  private final ProcessContext process;
  private final PrintWriter out;
  private final boolean json;
  private @Nullable ObjectNode result;
  private boolean streamed;
  private boolean suggested;

  Output(ProcessContext process, boolean json) {
    this.process = process;
    this.out = process.out();
    this.json = json;
  }

  boolean isJson() {
    return json;
  }

  /** Prints a result: as JSON with {@code --json}, and otherwise by calling {@code text}. */
  public <T> void result(T value, Consumer<T> text) {
    process.progress().finish();
    if (json) {
      result = Json.MAPPER.valueToTree(value);
    } else {
      text.accept(value);
    }
  }

  public void line(String text) {
    out.print(text + "\n");
  }

  /** Prints a line that has a command for the user to run next. */
  void suggestion(String text) {
    suggested = true;
    line(text);
  }

  /** Returns true for a file that a command without {@code --config} would not read. */
  private boolean isAnotherFile(String config) {
    Path folder = process.workingFolder();
    String usual = process.environment().getOrDefault("RESTATE_CONFIG", "restate.yaml");
    try {
      Path file = folder.resolve(config).normalize();
      return Files.isRegularFile(file) && !file.equals(folder.resolve(usual).normalize());
    } catch (InvalidPathException e) {
      return false;
    }
  }

  /** Prints a line to standard error, so that standard output holds only the result. */
  public void remark(String text) {
    process.err().print(text + "\n");
  }

  /** Prints one element of a JSON array, or its text. */
  void element(Object value, Supplier<String> text) {
    String before = streamed ? ",\n" : "[";
    stream().print(json ? before + Json.text(value) : text.get() + "\n");
  }

  /**
   * Closes the JSON array. It is not called after a failure, so a truncated array is never valid
   * JSON.
   */
  void endElements() {
    String end = streamed ? "]\n" : "[]\n";
    stream().print(json ? end : "");
  }

  /**
   * Returns a writer for a result that is too long to hold in memory. A later failure is then
   * reported only by the exit status and standard error.
   */
  PrintWriter stream() {
    streamed = true;
    return out;
  }

  /**
   * Returns the JSON of one of several tables: its file, its result if it has one, and its failure.
   */
  static ObjectNode ofTable(String file, Optional<?> result, Optional<Failure> failure) {
    ObjectNode table = Json.MAPPER.createObjectNode().put("config", file).putNull("table");
    result.ifPresent(value -> table.setAll(Json.MAPPER.<ObjectNode>valueToTree(value)));
    failure.ifPresent(found -> addError(table, found));
    return table;
  }

  /** Prints what is waiting, so that one table's lines do not wait for the next table. */
  void flush() {
    out.flush();
    process.err().flush();
  }

  private static void addError(ObjectNode json, Failure failure) {
    json.putObject("error")
        .put("code", Wording.label(failure.code()))
        .put("message", failure.getMessage());
  }

  /** Prints the stack trace of a bug, or in verbose mode of any failure. */
  void trace(Failure failure, boolean verbose) {
    Throwable cause = failure.getCause();
    if (cause != null && (verbose || failure.code() == ErrorCode.BUG)) {
      process.err().print(Secrets.redactQuotation(Throwables.getStackTraceAsString(cause)));
    }
  }

  int finish(Optional<Failure> failure, boolean verbose, Optional<String> config) {
    process.progress().finish();
    if (json && !streamed && (result != null || failure.isPresent())) {
      ObjectNode whole = result == null ? Json.MAPPER.createObjectNode() : result;
      failure.ifPresent(f -> addError(whole, f));
      line(whole.toString());
    }
    out.flush();
    PrintWriter err = process.err();
    failure.ifPresent(
        f -> {
          err.print(f.getMessage() + "\n");
          trace(f, verbose);
        });
    boolean advises = failure.filter(f -> f.getMessage().contains(": restate ")).isPresent();
    if (!json && (suggested || advises)) {
      // As it stands, the suggested command would work on the default configuration's table.
      config
          .filter(this::isAnotherFile)
          .map(Wording::shellWord)
          .ifPresent(file -> remark("Commands for this table need --config " + file));
    }
    err.flush();
    return failure.map(f -> f.code().exitStatus()).orElse(0);
  }
}
