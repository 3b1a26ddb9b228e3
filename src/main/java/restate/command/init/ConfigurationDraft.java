package restate.command.init;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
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

  private final StringBuilder text = new StringBuilder();
  private final List<String> guesses = new ArrayList<>();

  /** The configuration, and the guesses that its comments repeat. */
  public record Result(String file, boolean written, List<String> guesses, String text) {}

  void comment(String remark) {
    text.append("# ").append(Wording.printable(remark)).append('\n');
  }

  void section(String key, String remark) {
    line(scalar(key) + ":", remark);
  }

  /** A key below the last section starts with two spaces. */
  void set(String key, Object value, String remark) {
    line(
        (key.startsWith("  ") ? "  " : "") + scalar(key.strip()) + ": " + scalar(value.toString()),
        remark);
  }

  void guess(String key, Object value, String why) {
    guesses.add(Wording.printable(key.strip() + ": " + value + " (" + why + ")"));
    set(key, value, "guessed: " + why);
  }

  /** An optional key, shown with its default. */
  void offer(String line, String remark) {
    line(line.replaceFirst("^( *)", "$1# "), remark);
  }

  Result save(Path file, boolean dryRun) {
    try {
      if (!dryRun) {
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
      }
    } catch (IOException e) {
      throw new Failure(
          ErrorCode.STORAGE_FAILED, "Cannot write " + file + ": " + Failure.reason(e) + ".", e);
    }
    return new Result(file.toString(), !dryRun, List.copyOf(guesses), text.toString());
  }

  private void line(String setting, String remark) {
    text.append(
            remark.isEmpty()
                ? setting
                : Strings.padEnd(setting, COMMENT_COLUMN, ' ') + "  # " + Wording.printable(remark))
        .append('\n');
  }

  /** A JSON string is a YAML one. */
  private static String scalar(String value) {
    return PLAIN.matcher(value).matches() ? value : Json.text(value);
  }
}
