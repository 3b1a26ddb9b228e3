package restate.command.init;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.storage.Json;

/** A configuration that is being put together, with a note of everything that had to be guessed. */
public final class ConfigurationDraft {
  private static final Pattern PLAIN =
      Pattern.compile("[\\p{L}\\p{N}_./][\\p{L}\\p{N}_./<>(),:@=;-]*(?<!:)");
  private static final int COMMENT_COLUMN = 36;

  /** The name is hidden, so that it is no input if the configuration lies in the landing folder. */
  private static final String SCHEMA_FILE = ".restate-schema.json";

  private static final String SCHEMA_LINES =
      "# yaml-language-server: $schema="
          + SCHEMA_FILE
          + "\n# That file is for editors. To renew it: restate validate --schema > "
          + SCHEMA_FILE
          + "\n";

  private final StringBuilder text = new StringBuilder();
  private final List<String> guesses = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  /**
   * The configuration, with the guesses and warnings that its comments repeat.
   *
   * @param written false in a dry run
   * @param text the configuration
   * @param next the command to run next
   */
  public record Result(
      String file,
      boolean written,
      List<String> guesses,
      List<String> warnings,
      String text,
      String next) {}

  String text() {
    return text.toString();
  }

  void warn(String warning) {
    warnings.add(Wording.printable(warning));
    comment(warning);
  }

  void comment(String remark) {
    text.append("# ").append(Wording.printable(remark)).append('\n');
  }

  void section(String key, String remark) {
    line(scalar(key) + ":", remark);
  }

  /** A key below the last section starts with two spaces. */
  void set(String key, Object value, String remark) {
    setYaml(key, scalar(value.toString()), remark, false);
  }

  void guess(String key, Object value, String why) {
    setYaml(key, scalar(value.toString()), why, true);
  }

  /** Sets a key to a value that is already written as YAML. */
  void setYaml(String key, String yaml, String remark, boolean isGuess) {
    if (isGuess) {
      guesses.add(Wording.printable(key.strip() + ": " + yaml + " (" + remark + ")"));
    }
    line(
        (key.startsWith("  ") ? "  " : "") + scalar(key.strip()) + ": " + yaml,
        isGuess ? "guessed: " + remark : remark);
  }

  /** Adds an item, already written as YAML, to the list that the last section is. */
  void item(String yaml, Optional<String> whyGuessed) {
    whyGuessed.ifPresent(why -> guesses.add(Wording.printable(yaml + " (" + why + ")")));
    line("  - " + yaml, whyGuessed.map(why -> "guessed: " + why).orElse(""));
  }

  /** An optional key, shown with its default. */
  void offer(String line, String remark) {
    line(line.replaceFirst("^( *)", "$1# "), remark);
  }

  Result save(Path file, String schema, boolean dryRun, String next) {
    String whole = SCHEMA_LINES + text;
    try {
      if (!dryRun) {
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.writeString(file.resolveSibling(SCHEMA_FILE), schema);
        Files.writeString(file, whole, StandardOpenOption.CREATE_NEW);
      }
    } catch (IOException e) {
      throw new Failure(
          ErrorCode.STORAGE_FAILED, "Cannot write " + file + ": " + Failure.reason(e) + ".", e);
    }
    return new Result(
        file.toString(), !dryRun, List.copyOf(guesses), List.copyOf(warnings), whole, next);
  }

  private void line(String setting, String remark) {
    text.append(
            remark.isEmpty()
                ? setting
                : Strings.padEnd(setting, COMMENT_COLUMN, ' ') + "  # " + Wording.printable(remark))
        .append('\n');
  }

  /** Quotes a value if YAML needs that. Single quotes keep a pattern's backslashes readable. */
  static String scalar(String value) {
    if (PLAIN.matcher(value).matches()) {
      return value;
    }
    return value.contains("\\") && value.matches("[ -~]*")
        ? "'" + value.replace("'", "''") + "'"
        : quoted(value);
  }

  /** Quotes a value for use between braces or brackets. */
  static String inFlow(String value) {
    return value.matches("[\\p{L}\\p{N}_$][\\p{L}\\p{N}_.-]*") ? value : quoted(value);
  }

  static String list(List<String> values) {
    return values.stream().map(ConfigurationDraft::inFlow).collect(joining(", ", "[", "]"));
  }

  static String mapping(Map<String, String> values) {
    return values.entrySet().stream()
        .map(entry -> inFlow(entry.getKey()) + ": " + inFlow(entry.getValue()))
        .collect(joining(", ", "{", "}"));
  }

  /** A JSON string is a YAML one, once the control characters that JSON allows are escaped. */
  private static String quoted(String value) {
    return Wording.printable(Json.text(value));
  }
}
